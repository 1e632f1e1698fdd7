"""Learn to pick each word of a header out of the vocabulary, given its surroundings."""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel

from nameguess.english.lexicon import load_lexicon
from nameguess.english.suitability import LENGTH, NETWORK, SCALE, Meanings, expectation
from nameguess.jobs.settings import Progress, ignore
from nameguess.models.loading import best_dtype, load_tokenizer, pretrained
from nameguess.ranking.ngrams import END, NUMBER, START, UNKNOWN
from nameguess.ranking.values import KINDS
from nameguess.schema.table import Table
from nameguess.training.english.headers import all_tables
from nameguess.training.suitability.examples import Examples, gather_examples
from nameguess.training.suitability.settings import SuitabilitySettings
from nameguess.training.written import written_pairs

DIMENSIONS, HIDDEN = 96, 256
COMMON = 4000
"""So many words are common enough to learn a usage of their own."""
BATCH, RIVALS, RATE = 1024, 768, 4e-3
LEFT_OUT = (0.2, 0.5, 0.3, 0.3)
"""How often each part of the surroundings is hidden: users' tables may lack it."""


def train_suitability(
    corpus: Iterable[tuple[str, Table]],
    lexicon: Path,
    target: Path,
    settings: SuitabilitySettings | None = None,
    progress: Progress = ignore,
) -> dict[str, int]:
    """Write the network for the commonest words of the `lexicon` folder."""
    settings, ngrams = settings or SuitabilitySettings(), load_lexicon(lexicon).ngrams
    unigrams = dict(zip(ngrams.tokens, ngrams.unigrams.tolist(), strict=True))
    words = [*dict.fromkeys([UNKNOWN, NUMBER, START, END, *islice(unigrams, settings.max_words)])]
    priors = np.array([unigrams[word] for word in words], np.float32)
    salience = ((-priors - 4).clip(0, 6) * [len(word) > 2 and word.isalpha() for word in words]).astype(np.float16)
    vectors = _bytes(_encode(words, settings.encoder))
    meanings = Meanings(words, vectors, salience)

    tables = all_tables(corpus, written_pairs("train"))
    examples = gather_examples(tables, meanings, settings.max_columns, settings.seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        learned = _fit(examples, torch.from_numpy(meanings[:]), torch.from_numpy(priors).exp(), settings, progress)
    arrays: dict[str, Any] = {
        name: _bytes(weights) if name.startswith("as_") else weights.half().numpy() for name, weights in learned.items()
    }
    target.mkdir(parents=True, exist_ok=True)
    spelled = np.frombuffer(" ".join(words).encode(), np.uint8)
    np.savez_compressed(target / NETWORK, words=spelled, vectors=vectors, telling=salience, **arrays)
    return {"words": len(words), "columns": len(examples.around)}


@torch.no_grad()
def _encode(words: Sequence[str], encoder: str) -> torch.Tensor:
    """The principal components of the encoder's reading of each word alone."""
    model, tokenizer = (
        pretrained(AutoModel, encoder, use_safetensors=True, dtype=torch.float32),
        load_tokenizer(encoder),
    )
    tokens = tokenizer(list(words))["input_ids"]
    read = torch.zeros(len(words), max(model.config.hidden_size, DIMENSIONS))
    lengths = torch.tensor([*map(len, tokens)])
    for length in lengths.unique():
        for rows in (lengths == length).nonzero()[:, 0].split(256):
            states = model(torch.tensor([tokens[row] for row in rows])).last_hidden_state
            read[rows, : states.shape[2]] = torch.nn.functional.normalize(states.mean(1))
    read -= read.mean(0)
    axes = torch.linalg.eigh(read.T @ read).eigenvectors[:, -DIMENSIONS:]
    return torch.nn.functional.normalize(read @ axes) * LENGTH


def _fit(
    examples: Examples, meanings: torch.Tensor, priors: torch.Tensor, settings: SuitabilitySettings, progress: Progress
) -> dict[str, torch.Tensor]:
    """A sampled softmax on top of the words' frequencies, with a penalty that keeps its sum at one."""
    places, around = torch.from_numpy(examples.places), torch.from_numpy(examples.around)
    counts = torch.bincount(places[:, 1], minlength=len(meanings))
    frequencies = 0.85 * counts / counts.sum() + 0.15 * priors
    noise = frequencies**0.6 / (frequencies**0.6).sum()
    offsets = (frequencies / noise / RIVALS).log()
    part_sizes = torch.tensor([DIMENSIONS] * 3 + [len(KINDS)])

    shapes = {"before": (DIMENSIONS, HIDDEN), "after": (DIMENSIONS, HIDDEN), "around": (around.shape[1], HIDDEN)}
    shapes |= {"bias": (1, HIDDEN), "out": (HIDDEN, DIMENSIONS), "direct": (around.shape[1], DIMENSIONS)}
    layers = {name: torch.randn(shape) * 0.025 for name, shape in shapes.items()}
    layers |= {name: torch.zeros(COMMON + 1, DIMENSIONS) for name in ("as_neighbour", "as_word")}
    steps = ceil(settings.epochs * len(places) / BATCH)
    optimizer = torch.optim.AdamW(
        map(torch.Tensor.requires_grad_, layers.values()), RATE, weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)

    def used(numbers: torch.Tensor, role: str) -> torch.Tensor:
        return meanings[numbers] + torch.nn.functional.embedding(numbers.clamp(max=COMMON), layers[role], COMMON)

    for step in range(steps):
        before, word, after, column = places[torch.randint(len(places), (BATCH,))].T
        shown = (torch.rand(BATCH, len(LEFT_OUT)) > torch.tensor(LEFT_OUT)).repeat_interleave(part_sizes, 1)
        inputs = used(before, "as_neighbour"), used(after, "as_neighbour"), around[column].float() * shown
        rivals = torch.multinomial(noise, RIVALS, replacement=True)
        with torch.autocast("cpu", torch.bfloat16, enabled=best_dtype() == torch.bfloat16):
            expected = expectation(layers, *(torch.nn.functional.dropout(x, 0.2) for x in inputs)) * 0.1
            right, wrong = (expected * used(word, "as_word")).sum(1), expected @ used(rivals, "as_word").T
        total = torch.cat([(right + offsets[word])[:, None], wrong + offsets[rivals]], 1).logsumexp(1)
        optimizer.zero_grad()
        (total - right + 0.1 * total**2).mean().backward()
        optimizer.step()
        schedule.step()
        progress(step + 1, steps)
    return {name: layer.detach() * (0.1 if name in ("out", "direct") else 1) for name, layer in layers.items()}


def _bytes(vectors: torch.Tensor) -> NDArray[np.int8]:
    return (vectors * SCALE).round().clip(-127, 127).to(torch.int8).numpy()
