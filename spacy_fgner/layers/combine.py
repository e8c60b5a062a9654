"""Encoders made of other encoders."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from .encoder import Encoder

# Past this, a frozen encoder's output is recomputed rather than kept.
CACHE_BYTES = 2 * 2**30


class Combination(Encoder):
    """Hands each request on to its parts."""

    def __init__(self, *parts: Encoder) -> None:
        super().__init__()
        self.parts: Any = nn.ModuleList(parts)

    def build(self) -> None:
        """Make what depends on the widths of the parts."""
        self.width = sum(part.width for part in self.parts)

    def prepare(self, characters: Collection[str]) -> None:
        for part in self.parts:
            part.prepare(characters)
        self._finish()

    def settings(self) -> dict[str, Any]:
        return {"parts": [part.settings() for part in self.parts]}

    def restore(self, settings: dict[str, Any]) -> None:
        for part, own in zip(self.parts, settings["parts"], strict=True):
            part.restore(own)
        self._finish()

    def _finish(self) -> None:
        self.max_pieces = min(part.max_pieces for part in self.parts)
        self.build()

    def sizes(self, words: Sequence[str]) -> list[int]:
        return [
            max(sizes) for sizes in zip(*(part.sizes(words) for part in self.parts), strict=True)
        ]

    def use_precision(self, dtype: torch.dtype) -> None:
        for part in self.parts:
            part.use_precision(dtype)

    def rate_factors(self, fresh: float) -> Iterator[tuple[Tensor, float]]:
        factors = dict(super().rate_factors(fresh))
        for part in self.parts:
            factors.update(part.rate_factors(fresh))
        return iter(factors.items())


class Concatenation(Combination):
    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        return torch.cat([part(windows) for part in self.parts], dim=1)


class Wrapper(Combination):
    """A combination with one part."""

    @property
    def inner(self) -> Encoder:
        return self.parts[0]


class Frozen(Wrapper):
    """An encoder that does not learn, and so reads each training window only once."""

    def build(self) -> None:
        super().build()
        self.inner.requires_grad_(False).eval()
        self._cache: dict[tuple[str, ...], Tensor] = {}
        self._room = CACHE_BYTES

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        return self

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        if not self.training:
            return self.inner(windows)
        keys = list(map(tuple, windows))
        new: dict[tuple[str, ...], Tensor] = {}
        if missing := [key for key in dict.fromkeys(keys) if key not in self._cache]:
            with torch.no_grad():
                vectors = self.inner(missing)
            new = dict(zip(missing, vectors.split(list(map(len, missing))), strict=True))
            if vectors.nbytes <= self._room:
                self._room -= vectors.nbytes
                self._cache.update(new)
        return torch.cat([new[key] if key in new else self._cache[key] for key in keys])


class LayerMix(Wrapper):
    """A learned, weighted sum of the `layers` that the inner encoder gives side by side."""

    def __init__(self, inner: Encoder, *, layers: int) -> None:
        super().__init__(inner)
        self.weights = nn.Parameter(torch.zeros(layers))
        self.scale = nn.Parameter(torch.ones(1))

    def build(self) -> None:
        self.width = self.inner.width // len(self.weights)

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        layers = self.inner(windows).view(-1, len(self.weights), self.width)
        return self.scale * (self.weights.softmax(0) @ layers)
