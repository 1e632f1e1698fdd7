"""Train one ranking network."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from nameguess.abbreviation.model.hashing import Array
from nameguess.abbreviation.model.network import Inputs, Tensor, forward

Example = tuple[Inputs, Array]
"""A batch of phrases, and the rank of each one's abbreviation, or -1."""

_BATCH = 64
_LETTER, _CHOICE, _HIDDEN, _OVERVIEW = 80, 48, 64, 16


def train_network(examples: Sequence[Example], epochs: int, dropout: float, seed: int) -> dict[str, Array]:
    random = torch.Generator().manual_seed(seed)
    groups = _by_shape(examples)
    learned = _initial_weights(examples[0][0], random)
    measures = np.concatenate([given.measures[given.present > 0] for given, _ in examples])
    weights = learned | {"mean": torch.tensor(measures.mean(0)), "spread": torch.tensor(measures.std(0) + 0.02)}

    def drop(values: Tensor, strength: float) -> Tensor:
        share = dropout * strength
        return values * ((torch.rand(values.shape, generator=random) > share) / (1 - share))

    steps = []
    for _ in range(epochs):
        epoch = [
            (given, answers, rows)
            for given, answers in groups
            for rows in torch.randperm(len(answers), generator=random).tensor_split(len(answers) // _BATCH + 1)
        ]
        steps += [epoch[place] for place in torch.randperm(len(epoch), generator=random)]
    optimiser = torch.optim.AdamW(learned.values(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=len(steps), pct_start=0.15)
    for given, answers, rows in steps:
        output, right = forward(weights, Inputs(*(part[rows] for part in given)), drop), answers[rows]
        loss = binary_cross_entropy_with_logits(output.found, (right >= 0).float(), reduction="sum")
        for scores in (output.scores, output.auxiliary):
            loss = loss + cross_entropy(scores, right, ignore_index=-1, reduction="sum")
        optimiser.zero_grad()
        (loss / _BATCH).backward()
        optimiser.step()
        schedule.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def _by_shape(examples: Sequence[Example]) -> list[tuple[Inputs, Tensor]]:
    groups = defaultdict(list)
    for given, answers in examples:
        groups[given.dropped.shape[1:]].append((*given, answers))
    joined = ([torch.tensor(np.concatenate(parts)) for parts in zip(*group, strict=True)] for group in groups.values())
    return [(Inputs(*parts), answers) for *parts, answers in joined]


def _initial_weights(given: Inputs, random: torch.Generator) -> dict[str, Tensor]:
    shapes = {
        "vectors": (given.vectors.shape[-1], _LETTER),
        "places": (given.places.shape[-1], _LETTER),
        **dict.fromkeys(["itself", *(f"around{side}" for side in range(4))], (_LETTER, _LETTER)),
        **dict.fromkeys(["left", "right", "dropped"], (_LETTER, _CHOICE)),
        "measures": (given.measures.shape[-1], _HIDDEN),
        "choice": (_CHOICE, _HIDDEN),
        "score": (_HIDDEN, 1),
        "reading": (_CHOICE, 1),
        "first": (_HIDDEN, _OVERVIEW),
        "phrase": (_LETTER, _OVERVIEW),
        "found": (_OVERVIEW, 1),
    }
    weights = {name: torch.randn(shape, generator=random) * 0.4 / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}_bias": torch.zeros(size) for name, (_, size) in shapes.items()}
    return {name: values.requires_grad_() for name, values in weights.items()}
