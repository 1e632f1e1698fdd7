"""A model's answer is evidence, as the engine's guess is: how the two add up."""

from dataclasses import replace

from nameguess.expansion.glossary import name_key
from nameguess.schema.expansion import Guess

SUREST = 0.97
"""Labels are a matter of wording too, so no answer about other names, and no model, makes one surer than this."""
COINCIDENCE = 0.5
"""The chance that two who are both wrong say the same."""
AMONG_ALTERNATIVES = 0.25
"""The share of the engine's doubt that one of its alternatives takes up."""


def agreed(one: float, other: float) -> float:
    """The confidence in what two sources both say."""
    wrong = (1 - one) * (1 - other) * COINCIDENCE
    return max(one, other, min(1 - wrong, SUREST) if min(one, other) > 0.5 else min(1 - 1.6 * wrong, SUREST))


def disputed(own: float, rival: float) -> float:
    """The confidence in what one source says and another denies. Both may be wrong."""
    return own * (1 - rival) / max(1 - own * rival, 1e-9)


def weighed(guess: Guess, label: str, confidence: float) -> Guess:
    """The better of the engine's guess and a model's label. The other is the first alternative."""
    key = wording(label)
    others = tuple(other for other in guess.alternatives if wording(other) != key)
    if key == wording(guess.label) and guess.parts:
        spelled = (
            guess.label if label.lower() == guess.label.lower() else label
        )  # a model knows Username from User Name
        return replace(guess, label=spelled, confidence=round(agreed(guess.confidence, confidence), 3))
    if confidence <= guess.confidence:
        return replace(guess, alternatives=(label, *others)[:4])
    if others != guess.alternatives:
        confidence = agreed(confidence, AMONG_ALTERNATIVES * (1 - guess.confidence))
    else:
        confidence = disputed(confidence, guess.confidence)
    alternatives = (guess.label, *others) if key != wording(guess.label) else others
    return replace(guess, label=label, confidence=round(confidence, 3), alternatives=alternatives[:4], parts=())


def wording(label: str) -> str:
    return name_key(label.lower()).replace("identifier", "id").replace(" ", "")
