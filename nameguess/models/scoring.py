"""Score many answers to many questions with no decoding loop: all of them are one tree of tokens."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from nameguess.models.folder import ModelFolder
from nameguess.models.loading import load_model, load_tokenizer, twin
from nameguess.models.plain_attention import use_plain_attention
from nameguess.models.runtime import torch
from nameguess.models.tree import TokenTree

Question = tuple[str, str, Sequence[str]]
"""A context, a question that continues it, and the answers to score."""

_Steps = list[tuple[int, int]]
"""An answer, as each of its tokens with the node that predicts it."""

SIZE_STEP = 16
"""Sizes are rounded up to this: matrix kernels are compiled for each shape."""


class Scorer:
    def __init__(self, folder: ModelFolder, dtype: torch.dtype | None = None) -> None:
        self._model, tokenizer = load_model(folder, dtype), load_tokenizer(folder.base)
        model = self._model
        if (model.device.type, model.dtype, model.config.model_type) == ("cpu", torch.bfloat16, "llama"):
            self._model = twin(model)
            use_plain_attention(self._model)
        self._encode = lru_cache(maxsize=2**16)(
            lambda text, first=False: tokenizer.encode(text, add_special_tokens=first)
        )
        self._pass_tokens = 2048 if self._model.device.type == "cuda" else 400

    def score(self, questions: Iterable[Question]) -> Iterator[list[float]]:
        """For each question in order, the log-probability of each answer."""
        tree = TokenTree()
        waiting: list[list[_Steps]] = []
        for context, question, answers in questions:
            asked = tree.add([*self._encode(context, True), *self._encode(question)])[-1]
            spelled = map(self._encode, answers)
            waiting.append(
                [list(zip([asked, *tree.add(tokens[:-1], asked)], tokens, strict=True)) for tokens in spelled]
            )
            if len(tree) >= self._pass_tokens:
                yield from self._forward(tree, waiting)
                tree, waiting = TokenTree(), []
        if waiting:
            yield from self._forward(tree, waiting)

    @torch.inference_mode()
    def _forward(self, tree: TokenTree, questions: list[list[_Steps]]) -> list[list[float]]:
        model, device = self._model, self._model.device
        steps = [step for answers in questions for answer in answers for step in answer]
        nodes, tokens = torch.tensor(steps, device=device).T
        read, rows = nodes.unique(return_inverse=True)
        tree.add([0] * (-len(tree) % SIZE_STEP), len(tree) - 1)
        hidden = ~torch.from_numpy(tree.visibility()).to(device)
        logits = model(
            input_ids=torch.tensor([tree.tokens], device=device),
            position_ids=torch.tensor([tree.positions], device=device),
            attention_mask=(hidden.to(model.dtype) * torch.finfo(model.dtype).min)[None, None],
            logits_to_keep=torch.nn.functional.pad(read, (0, -len(read) % SIZE_STEP)),
            use_cache=False,
        ).logits[0, : len(read)]
        totals = torch.cat([block.float().logsumexp(-1) for block in logits.split(16)])
        scores = iter((logits[rows, tokens].float() - totals[rows]).tolist())
        return [[sum(next(scores) for _ in answer) for answer in answers] for answers in questions]
