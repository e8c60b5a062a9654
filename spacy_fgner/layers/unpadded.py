"""BERT and its kin on a CPU, without padding.

All windows stand in one [pieces, width] matrix. Only attention looks at them one by one.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .int8 import Int8Linear

_FAMILY = {"bert", "roberta", "xlm-roberta", "camembert"}
# oneDNN compiles a kernel for each shape that it meets, so row counts are rounded up.
_ROW_STEP = 16


def fits(model: Any) -> bool:
    config = model.config
    return (
        config.model_type in _FAMILY
        and config.hidden_act == "gelu"
        and not getattr(config, "is_decoder", False)
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and model.device.type == "cpu"
    )


class Unpadded:
    """Runs the weights of a Hugging Face model, to the same result as its own `forward`."""

    def __init__(self) -> None:
        # Weights in oneDNN's own layout. Stale as soon as the model trains or is cast.
        self._packed: dict[nn.Linear, Tensor] = {}

    def __reduce__(self) -> tuple[type, tuple]:
        return Unpadded, ()

    def __call__(
        self,
        model: Any,
        ids: Tensor,
        segments: Tensor | None,
        lengths: Sequence[int],
        wanted: Tensor,
    ) -> Tensor:
        """ids: [pieces] of windows of the given lengths. Returns [wanted rows, width]."""
        config, embeddings = model.config, model.embeddings
        dropout = config.hidden_dropout_prob if model.training else 0.0
        first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1
        positions = torch.cat([torch.arange(length) for length in lengths]) + first_position
        states = embeddings.word_embeddings(ids) + embeddings.position_embeddings(positions)
        by_segment = embeddings.token_type_embeddings.weight
        states = embeddings.LayerNorm(states + by_segment[0 if segments is None else segments])
        states = _round_rows(_dropout(states, dropout))
        groups = [(length, len(list(same))) for length, same in groupby(lengths)]
        for layer in model.encoder.layer:
            heads, merge = layer.attention.self, layer.attention.output
            projected = [self._linear(x, states) for x in (heads.query, heads.key, heads.value)]
            mixed = _attend(projected, groups, config.num_attention_heads)
            if layer is model.encoder.layer[-1]:
                mixed, states = _round_rows(mixed[wanted]), _round_rows(states[wanted])
            states = merge.LayerNorm(states + _dropout(self._linear(merge.dense, mixed), dropout))
            inner = self._linear(layer.intermediate.dense, states, gelu=True)
            outer = _dropout(self._linear(layer.output.dense, inner), dropout)
            states = layer.output.LayerNorm(states + outer)
        return states[: len(wanted)]

    def _linear(
        self, linear: nn.Linear | Int8Linear, rows: Tensor, *, gelu: bool = False
    ) -> Tensor:
        if isinstance(linear, Int8Linear):
            return linear(rows, gelu=gelu)
        learns = torch.is_grad_enabled() and (rows.requires_grad or linear.weight.requires_grad)
        if learns or not _onednn_runs(rows.dtype):
            return F.gelu(linear(rows)) if gelu else linear(rows)
        if linear not in self._packed:
            self._packed[linear] = torch.ops.mkldnn._reorder_linear_weight(linear.weight, None)
        activation: tuple = ("gelu", [], "none") if gelu else ("none", [], "")
        weight = self._packed[linear]
        return torch.ops.mkldnn._linear_pointwise(rows, weight, linear.bias, *activation)


def _attend(projected: Sequence[Tensor], groups: Sequence[tuple[int, int]], heads: int) -> Tensor:
    """Attention within each window. A group is (length, count) of neighbours of one length."""
    rows, width = projected[0].shape
    sizes = [length * count for length, count in groups]
    # In float32, which is faster here than bfloat16.
    *parts, spare = zip(
        *(x.float().split([*sizes, rows - sum(sizes)]) for x in projected), strict=True
    )
    mixed = []
    for (length, count), part in zip(groups, parts, strict=True):
        query, key, value = (x.view(count, length, heads, -1).transpose(1, 2) for x in part)
        attended = F.scaled_dot_product_attention(query, key, value)
        mixed.append(attended.transpose(1, 2).reshape(-1, width))
    return torch.cat([*mixed, spare[0]]).to(projected[0].dtype)


def _round_rows(rows: Tensor) -> Tensor:
    return F.pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))


def _dropout(rows: Tensor, share: float) -> Tensor:
    """As `F.dropout`, with eight choices from each random number: drawing is most of its cost."""
    if not share:
        return rows
    draws = torch.empty(-(-rows.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    dropped = round(share * 256)
    kept = draws.view(torch.uint8)[: rows.numel()].view(rows.shape) >= dropped
    return rows * (kept.to(rows.dtype) * (256 / (256 - dropped)))


def _onednn_runs(dtype: torch.dtype) -> bool:
    return torch.backends.mkldnn.is_available() and (
        dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
