"""The transformers back end, on CPU or CUDA."""

import copy
from collections.abc import Sequence
from itertools import chain, islice
from weakref import WeakKeyDictionary

import torch

from nameguess.errors import NameguessError
from nameguess.models import tree_attention
from nameguess.models.folder import ModelFolder
from nameguess.models.interface import Choices, Query
from nameguess.models.loading import load_model, load_tokenizer
from nameguess.models.tree import TokenTree
from nameguess.models.tree_attention import TreeCache


class LocalModel:
    batch_size = 48

    def __init__(self, folder: ModelFolder, dtype: torch.dtype | None = None) -> None:
        self.tokenizer = load_tokenizer(folder.base)
        self.prompts = folder.prompts or (("table",) if folder.adapter else ())
        shared = load_model(folder, dtype) if dtype else load_model(folder)
        config = shared.config.get_text_config()
        kinds = set(getattr(config, "layer_types", None) or ())
        if not shared.is_backend_compatible() or kinds - {"full_attention", "sliding_attention"}:
            raise NameguessError(f"{folder.base}: its layers cannot share a cache between beams; use --engine vllm")
        # The same weights under another attention function, which leaves the shared model as it is.
        self._model = copy.deepcopy(shared, {id(held): held for held in chain(shared.parameters(), shared.buffers())})
        self._model.set_attn_implementation(tree_attention.NAME)
        self.context: int = getattr(config, "sliding_window", None) or config.max_position_embeddings
        heads = config.num_attention_heads
        self._sharing = heads // (getattr(config, "num_key_value_heads", None) or heads)
        self._caches: WeakKeyDictionary[TokenTree, TreeCache] = WeakKeyDictionary()

    @torch.inference_mode()
    def next_tokens(self, queries: Sequence[Query], top: int) -> list[list[Choices]]:
        dtype, device = self._model.dtype, self._model.device
        growths, tokens, positions, read = [], list[int](), list[int](), list[int]()
        for tree, nodes in queries:
            growth = self._caches.setdefault(tree, TreeCache()).grow(tree, min(nodes), self._sharing, dtype, device)
            growths.append(growth)
            read += [len(tokens) + node - growth.start for node in nodes]
            tokens += tree.tokens[growth.start :]
            positions += tree.positions[growth.start :]
        logits = self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            logits_to_keep=torch.tensor(read, device=device),
            use_cache=False,
            growths=growths,
        ).logits[0]
        choices = chain.from_iterable(_likeliest(rows, top) for rows in logits.split(64))
        return [list(islice(choices, len(query.nodes))) for query in queries]


def _likeliest(logits: torch.Tensor, top: int) -> list[Choices]:
    scores, tokens = logits.float().log_softmax(-1).topk(min(top, logits.shape[-1]))
    return [list(zip(*row, strict=True)) for row in zip(tokens.tolist(), scores.tolist(), strict=True)]
