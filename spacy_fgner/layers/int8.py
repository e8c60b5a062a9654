"""A linear layer on 8-bit integers, with ranges that were measured beforehand."""

from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# New text reaches a little further than the text that was measured.
_MARGIN = 1.1
# SmoothQuant's alpha (Xiao et al. 2023): how much of the inputs' unevenness the weights take over.
_SMOOTHING = 0.5
_BLOCK_CELLS = 200_000


class Ranges:
    """The least, the most and the mean of each input of a layer. A forward pre-hook."""

    def __init__(self, width: int) -> None:
        self.low, self.high = torch.full((width,), torch.inf), torch.full((width,), -torch.inf)
        self.sum, self.rows = torch.zeros(width), 0

    def __call__(self, module: nn.Module, arguments: tuple[Tensor]) -> None:
        rows = arguments[0].flatten(0, -2).float()
        self.low, self.high = self.low.minimum(rows.amin(0)), self.high.maximum(rows.amax(0))
        self.sum, self.rows = self.sum + rows.sum(0), self.rows + len(rows)


class Int8Linear(nn.Module):
    """Each input has its own scale and shift to a byte, since a few are far larger than the rest.

    The ranges are fixed, so a row's result does not depend on its batch.
    """

    weight: Tensor
    weight_scale: Tensor
    bias: Tensor
    input_scale: Tensor
    input_shift: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.empty(outputs, inputs, dtype=torch.int8))
        for name in ("weight_scale", "bias", "input_scale", "input_shift"):
            self.register_buffer(name, torch.empty(inputs if "input" in name else outputs))
        self._packed: tuple[Tensor, Tensor] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_packed": None}

    @torch.no_grad()
    def approximate(self, linear: nn.Linear, seen: Ranges) -> None:
        weight = linear.weight.float()
        reach = ((seen.high - seen.low) * _MARGIN).clamp(min=1e-3)
        step = reach**_SMOOTHING / weight.abs().amax(0).clamp(min=1e-4) ** (1 - _SMOOTHING)
        step *= (reach / step).max() / 255
        zero = 127.5 - (seen.high + seen.low) / 2 / step
        # The half makes the cast to a byte round.
        self.input_scale, self.input_shift = 1 / step, zero + 0.5
        self.weight_scale = (weight * step).abs().amax(1).clamp(min=1e-12) / 127
        self.weight = (weight * step / self.weight_scale[:, None]).round().to(torch.int8)
        # The bias is set so that the mean input gives exactly what it gave.
        mean = seen.sum / seen.rows
        rounded = self.weight_scale * (self.weight.float() @ (mean / step + zero))
        self.bias = F.linear(mean, weight) - rounded + (0 if linear.bias is None else linear.bias)

    def forward(self, rows: Tensor, *, gelu: bool = False) -> Tensor:
        levels = self._to_bytes(rows)
        if not (rows.is_cpu and multiplies_bytes()):
            result = F.linear(levels.float(), self.weight.float()) * self.weight_scale + self.bias
            return (F.gelu(result) if gelu else result).to(rows.dtype)
        if self._packed is None:
            zeros = torch.zeros(len(self.weight), dtype=torch.long)
            self._packed = torch.ops.onednn.qlinear_prepack(self.weight, None), zeros
        weight, zeros = self._packed
        activation: tuple = ("gelu", [], "none") if gelu else ("none", [], "")
        return torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 0),
            *(weight, self.weight_scale, zeros, self.bias),
            *(1.0, 0, rows.dtype, *activation),
        )

    def _to_bytes(self, rows: Tensor) -> Tensor:
        """In blocks, through one buffer that stays in the cache."""
        flat = rows.detach().flatten(0, -2)
        levels = torch.empty_like(flat, dtype=torch.uint8)
        block = max(_BLOCK_CELLS // flat.shape[1], 1) if rows.is_cpu else len(flat)
        buffer = torch.empty_like(flat[:block], dtype=torch.float32)
        for source, target in zip(flat.split(block), levels.split(block), strict=True):
            part = buffer[: len(source)].copy_(source)
            torch.addcmul(self.input_shift, part, self.input_scale, out=part)
            # By way of int16, since torch does not vectorise the direct cast.
            target.copy_(part.clamp_(0, 255).short())
        return levels.view(rows.shape)


@cache
def multiplies_bytes() -> bool:
    """Without VNNI, oneDNN's sums of bytes can overflow. Such processors multiply in float32."""
    has = torch.cpu.get_capabilities()
    return torch.backends.mkldnn.is_available() and bool(
        has.get("avx512_vnni") or has.get("avx_vnni")
    )


def swap_linears(model: nn.Module) -> dict[nn.Linear, Int8Linear]:
    """Put an empty Int8Linear in the place of each linear layer."""
    swapped = {}
    for name, old in list(model.named_modules()):
        if isinstance(old, nn.Linear):
            swapped[old] = Int8Linear(old.in_features, old.out_features)
            model.set_submodule(name, swapped[old])
    return swapped
