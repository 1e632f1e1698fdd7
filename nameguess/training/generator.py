"""Stage 4: a language model learns from the Wikipedia pairs how people shorten words, and shortens the corpus's."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt, PositiveInt

from nameguess.errors import NameguessError
from nameguess.jobs.settings import Progress, Report, Seed, Settings, ignore
from nameguess.jobs.storage import Location, write_json
from nameguess.models.folder import ModelFolder
from nameguess.rules.subsequence import is_subsequence
from nameguess.training.lora.examples import Example
from nameguess.training.lora.settings import LoraSettings, TrainingReport
from nameguess.training.lora.train import train_on
from nameguess.training.word_pairs import read_word_pairs

LONGEST_ANSWER = 6
"""In tokens, with the line end."""
TOP = 200
"""Each token is drawn from the valid ones among so many."""


class GeneratorSettings(Settings):
    samples: int = Field(6, ge=1, le=100)
    """For each word."""
    max_words: NonNegativeInt | None = None
    """Only the first words get candidates. The data sets shorten the others by rule."""
    batch_size: PositiveInt = 32
    """In words."""
    temperature: float = Field(1, gt=0, le=2)
    seed: Seed = 0


class CandidateReport(Report):
    words: int
    generated: int
    """Words that have a candidate."""
    invalid: int
    """Samples that were filtered out."""
    over_cap: int
    without_valid: int


def prompt(word: str) -> str:
    return f"Word: {word}; Abbreviation:"


def train_generator(
    pairs: Location, target: Path, checkpoints: Path, settings: LoraSettings, progress: Progress = ignore
) -> TrainingReport:
    """An example is a word with each of its distinct short forms as an answer. `settings.prompts` plays no part."""
    forms = defaultdict(list)
    for short, word in sorted(set(read_word_pairs(pairs))):
        forms[word].append(("", f" {short}\n"))
    examples = [Example(prompt(word), answers) for word, answers in forms.items()]
    return train_on(examples, target, checkpoints, settings, progress)


def generate_candidates(
    words: Sequence[str], adapter: Path, target: Location, settings: GeneratorSettings, progress: Progress = ignore
) -> CandidateReport:
    """Write each word's valid samples as JSON. Repeats stay, so that drawing one follows the model's odds."""
    import torch

    from nameguess.models.loading import load_model, load_tokenizer, unload_model

    folder = ModelFolder.open(adapter)
    if not folder.adapter:
        raise NameguessError(f"{adapter}: there is no adapter; train the generator first")
    unload_model()  # the folder may hold a newer adapter than the one that was last loaded from it
    model, tokenizer = load_model(folder), load_tokenizer(folder.base)
    words = [*dict.fromkeys(words)]
    chosen = sorted(words[: settings.max_words], key=lambda word: (len(word), word))
    candidates = {}
    torch.manual_seed(settings.seed)
    for start in range(0, len(chosen), settings.batch_size):
        batch = chosen[start : start + settings.batch_size]
        for word, samples in zip(batch, _sample(batch, model, tokenizer, settings), strict=True):
            if valid := sorted(sample for sample in samples if is_valid(sample, word)):
                candidates[word] = valid
        progress(start + len(batch), len(chosen))
    unload_model()  # the next stage needs the memory
    write_json(target, candidates)
    return CandidateReport(
        words=len(words),
        generated=len(candidates),
        invalid=len(chosen) * settings.samples - sum(map(len, candidates.values())),
        over_cap=len(words) - len(chosen),
        without_valid=len(chosen) - len(candidates),
    )


def is_valid(short: str, word: str) -> bool:
    return short.isalpha() and short.islower() and short != word and is_subsequence(short, word)


def _can_go_on(text: str, word: str) -> bool:
    short = text.removeprefix(" ").removesuffix("\n")
    return text.startswith(" ") and is_valid(short, word)


def _sample(words: list[str], model: Any, tokenizer: Any, settings: GeneratorSettings) -> list[list[str]]:
    """Only tokens that keep a sample valid are drawn: left free, a small model mostly copies the word.

    Each prompt is read once, and its samples go on from copies of its cache. A finished one leaves the batch.
    """
    import torch

    prompts = [torch.tensor(tokens) for tokens in tokenizer([*map(prompt, words)])["input_ids"]]
    tokens, mask = (
        torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_side="left").to(model.device)
        for rows in (prompts, [*map(torch.ones_like, prompts)])
    )
    spell, past = cache(lambda token: tokenizer.decode([token])), None
    texts = [""] * (len(words) * settings.samples)
    rows = {sample: sample // settings.samples for sample in range(len(texts))}  # in the batch, of the unfinished
    for _ in range(LONGEST_ANSWER):
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        with torch.inference_mode():
            read = model(tokens, mask, positions, cache=past, use_cache=True, logits_to_keep=1)
        logits, likeliest = (each[[*rows.values()]] for each in read.logits[:, -1].float().topk(TOP))
        noisy = logits / settings.temperature - torch.empty_like(logits).exponential_().log()  # Gumbel's way to draw
        going = {}
        for sample, drawn in zip(rows, likeliest.gather(1, noisy.argsort(descending=True)).tolist(), strict=True):
            word = words[sample // settings.samples]
            if (token := next((t for t in drawn if _can_go_on(texts[sample] + spell(t), word)), None)) is not None:
                texts[sample] += spell(token)
                if not texts[sample].endswith("\n"):
                    going[sample] = token
        if not going:
            break
        kept, past = torch.tensor([rows[sample] for sample in going], device=model.device), read.past_key_values
        past.batch_select_indices(kept)
        tokens = torch.tensor([*going.values()], device=model.device)[:, None]
        mask = torch.nn.functional.pad(mask[kept], (0, 1), value=1)
        rows = {sample: row for row, sample in enumerate(going)}
    samples = [text.strip() if text.endswith("\n") else "" for text in texts]
    return [samples[start : start + settings.samples] for start in range(0, len(samples), settings.samples)]
