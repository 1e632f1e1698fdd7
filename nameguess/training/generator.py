"""Stage 4: a language model learns from the Wikipedia pairs how people shorten words, and shortens the corpus's."""

from collections import defaultdict
from collections.abc import Sequence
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


def _sample(words: list[str], model: Any, tokenizer: Any, settings: GeneratorSettings) -> list[list[str]]:
    """Each prompt is read once, and its samples go on from copies of its cache."""
    import torch

    prompts = [torch.tensor(tokens) for tokens in tokenizer([*map(prompt, words)])["input_ids"]]
    tokens, mask = (
        torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_side="left").to(model.device)
        for rows in (prompts, [*map(torch.ones_like, prompts)])
    )
    line_end = tokenizer("a\n", add_special_tokens=False)["input_ids"][-1]
    with torch.inference_mode():
        positions = (mask[:, :-1].cumsum(1) - 1).clamp(min=0)
        cache = model(
            tokens[:, :-1], attention_mask=mask[:, :-1], position_ids=positions, use_cache=True, logits_to_keep=1
        ).past_key_values
        cache.batch_repeat_interleave(settings.samples)
        written = model.generate(
            tokens.repeat_interleave(settings.samples, 0),
            attention_mask=mask.repeat_interleave(settings.samples, 0),
            cache=cache,
            use_cache=True,
            do_sample=True,
            temperature=settings.temperature,
            top_k=50,
            top_p=1.0,
            repetition_penalty=1.0,  # some models ship with one
            max_new_tokens=LONGEST_ANSWER,
            eos_token_id=line_end,
            pad_token_id=line_end,
        )
    lines = (text.partition("\n") for text in tokenizer.batch_decode(written[:, tokens.shape[1] :]))
    samples = [line.strip() if ended else "" for line, ended, _ in lines]
    return [samples[start : start + settings.samples] for start in range(0, len(samples), settings.samples)]
