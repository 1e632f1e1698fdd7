"""Attention as two matrix products, which use a CPU's bfloat16 instructions better than PyTorch's fused kernel."""

from typing import Any

from nameguess.models.runtime import AttentionInterface, torch


def use_plain_attention(model: Any) -> None:
    AttentionInterface.register("plain", _attend)
    model.set_attn_implementation("plain")


def _attend(
    module: Any, query: Any, key: Any, value: Any, attention_mask: Any, scaling: float, **_: Any
) -> tuple[torch.Tensor, None]:
    """Unlike the eager attention of transformers, it keeps no float32 copy of the weights for the backward pass."""
    key, value = (part.repeat_interleave(query.shape[1] // part.shape[1], 1) for part in (key, value))
    weights = ((query * scaling) @ key.mT).add_(attention_mask).softmax(-1)
    return (weights @ value).transpose(1, 2).contiguous(), None
