"""Attention for growing token trees, plugged into transformers.

The new nodes of all trees go through the model as one sequence without padding. Only attention tells them apart:
each reads its own tree's keys and values, which all of that tree's beams share and which are never reordered.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nameguess.models.runtime import AttentionInterface, torch
from nameguess.models.tree import ROOT, TokenTree

NAME = "nameguess_tree"


class TreeCache:
    """The keys and values of the nodes that have been through the model."""

    def __init__(self) -> None:
        self._ancestors: list[int] = []  # for each node, a bit for itself and for each ancestor
        self._layers: dict[torch.nn.Module, torch.Tensor] = {}

    def grow(self, tree: TokenTree, first: int, sharing: int, dtype: torch.dtype, device: torch.device) -> "Growth":
        """The nodes that are new in `tree`, and any from `first` on. `sharing` attention heads share their keys."""
        del self._ancestors[first:]
        start, end = len(self._ancestors), len(tree)
        for node, parent in enumerate(tree.parents[start:], start):
            self._ancestors.append(1 << node | (0 if parent == ROOT else self._ancestors[parent]))
        packed = b"".join(bits.to_bytes(end // 8 + 1, "little") for bits in self._ancestors[start:])
        rows = np.frombuffer(packed, np.uint8).reshape(end - start, -1)
        sees = np.unpackbits(rows, axis=1, count=end, bitorder="little").repeat(sharing, axis=0)
        mask = torch.from_numpy(np.where(sees, np.float32(0), np.float32("-inf")))
        return Growth(self, start, end, mask.to(device, dtype))

    def store(self, layer: torch.nn.Module, new: torch.Tensor, start: int, end: int) -> torch.Tensor:
        """Add `new`, shaped (keys and values, heads, nodes, size), and return all that the layer holds."""
        held = self._layers.get(layer)
        if held is None or held.shape[2] < end:
            larger = self._layers[layer] = new.new_empty(2, new.shape[1], 2 * end, new.shape[3])
            if held is not None:
                larger[:, :, :start] = held[:, :, :start]
            held = larger
        held.narrow(2, start, end - start).copy_(new)
        return held.narrow(2, 0, end)


@dataclass(frozen=True, slots=True)
class Growth:
    """The nodes that one tree adds in a forward pass, and what each may see."""

    cache: TreeCache
    start: int
    end: int
    mask: torch.Tensor


def _attend(
    layer: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    growths: list[Growth],
    scaling: float | None = None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    # Heads that share keys are read as more rows of one head, which is nearly twice as fast for a few nodes.
    _, heads, nodes, size = query.shape
    sharing = heads // key.shape[1]
    rows = query.unflatten(1, (-1, sharing)).transpose(2, 3).flatten(2, 3)
    sizes = [growth.end - growth.start for growth in growths]
    parts = rows.split([sharing * count for count in sizes], 2), torch.cat([key, value]).split(sizes, 2)
    outputs = []
    for growth, asking, new in zip(growths, *parts, strict=True):
        keys, values = growth.cache.store(layer, new, growth.start, growth.end).chunk(2)
        outputs.append(
            torch.nn.functional.scaled_dot_product_attention(asking, keys, values, growth.mask, scale=scaling)
        )
    return torch.cat(outputs, 2).unflatten(2, (nodes, sharing)).transpose(1, 2).reshape(1, nodes, heads, size), None


AttentionInterface.register(NAME, _attend)
