"""The transformers back end, on CPU or CUDA."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from nameguess.errors import NameguessError
from nameguess.models import tree_attention
from nameguess.models.folder import ModelFolder
from nameguess.models.interface import Choices, Query
from nameguess.models.loading import load_model, load_tokenizer, twin
from nameguess.models.runtime import torch
from nameguess.models.tree import TokenTree
from nameguess.models.tree_attention import Growth, TreeCache


class LocalModel:
    batch_size = 48

    def __init__(self, folder: ModelFolder, dtype: torch.dtype | None = None) -> None:
        self.tokenizer = load_tokenizer(folder.base)
        self.prompts = folder.prompts or (("table",) if folder.adapter else ())
        shared = load_model(folder, dtype)
        config = shared.config.get_text_config()
        kinds = set(getattr(config, "layer_types", None) or ())
        if not shared.is_backend_compatible() or kinds - {"full_attention", "sliding_attention"}:
            raise NameguessError(f"{folder.base}: its layers cannot share a cache between beams; use --engine vllm")
        self._model = twin(shared)
        self._model.set_attn_implementation(tree_attention.NAME)
        if shared.device.type == "cpu" and shared.dtype == torch.bfloat16 and shared.num_parameters() < 10**9:
            _pack_weights(self._model)
        self.context: int = getattr(config, "sliding_window", None) or config.max_position_embeddings
        heads = config.num_attention_heads
        self._sharing = heads // (getattr(config, "num_key_value_heads", None) or heads)
        self._pass_tokens = 8192 if shared.device.type == "cuda" else 512
        self._caches: WeakKeyDictionary[TokenTree, TreeCache] = WeakKeyDictionary()

    def next_tokens(self, queries: Sequence[Query], top: int) -> list[list[Choices]]:
        choices = (row for batch in self._passes(queries) for row in self._forward(batch, top))
        return [list(islice(choices, len(query.nodes))) for query in queries]

    def _passes(self, queries: Sequence[Query]) -> Iterator[list[tuple[Query, Growth]]]:
        """Groups of bounded size, which keeps memory flat and a CPU's work in its cache."""
        batch, size = [], 0
        for query in queries:
            cache = self._caches.setdefault(query.tree, TreeCache())
            growth = cache.grow(query.tree, min(query.nodes), self._sharing, self._model.dtype, self._model.device)
            batch.append((query, growth))
            size += growth.end - growth.start
            if size >= self._pass_tokens:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    @torch.inference_mode()
    def _forward(self, batch: list[tuple[Query, Growth]], top: int) -> list[Choices]:
        tokens, positions, read, device = list[int](), list[int](), list[int](), self._model.device
        for (tree, nodes), growth in batch:
            read += [len(tokens) + node - growth.start for node in nodes]
            tokens += tree.tokens[growth.start :]
            positions += tree.positions[growth.start :]
        logits = self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            logits_to_keep=torch.tensor(read, device=device),
            use_cache=False,
            growths=[growth for _, growth in batch],
        ).logits[0]
        return [row for rows in logits.split(self._pass_tokens // 64) for row in _likeliest(rows, top)]


def _pack_weights(model: torch.nn.Module) -> None:
    """Keep a copy of each matrix in oneDNN's layout. Converting it at every step takes as long as 30 tokens do."""
    ops = torch.ops.mkldnn
    if not (torch.backends.mkldnn.is_available() and ops._is_mkldnn_bf16_supported()):
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            packed = ops._reorder_linear_weight(layer.weight.detach(), 64)
            layer.forward = partial(  # type: ignore[method-assign]
                ops._linear_pointwise, W=packed, B=layer.bias, attr="none", scalars=[], algorithm=""
            )


def _likeliest(logits: torch.Tensor, top: int) -> list[Choices]:
    scores, tokens = logits.float().log_softmax(-1).topk(min(top, logits.shape[-1]))
    return [list(zip(*row, strict=True)) for row in zip(tokens.tolist(), scores.tolist(), strict=True)]
