"""What the tagger asks of an encoder."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

# A word that stands between a sentence and a passage. No text yields it.
SEPARATOR = "\0separator"


class Encoder(nn.Module):
    """Gives each word of a window a vector.

    An encoder is made empty, since a config is resolved at every load. `prepare` fills it before
    training and may download; `restore` rebuilds it, offline, for saved weights to be loaded into.
    """

    width: int
    # The pipeline's vocabulary, for its language and its static vectors. The tagger sets it.
    vocab: Any
    # The most pieces of words that a window may hold.
    max_pieces: int = 10_000

    def prepare(self, characters: Collection[str]) -> None:
        """`characters` are those of the training corpus."""

    def settings(self) -> dict[str, Any]:
        """All that `restore` needs, as JSON can hold it."""
        return {}

    def restore(self, settings: dict[str, Any]) -> None:
        """The inverse of `settings`."""

    def sizes(self, words: Sequence[str]) -> list[int]:
        """How many pieces each word takes: at least one."""
        return [1] * len(words)

    def use_precision(self, dtype: torch.dtype) -> None:
        """Cast the weights that gain from it. Output stays float32."""

    def rate_factors(self, fresh: float) -> Iterator[tuple[Tensor, float]]:
        """Each trainable parameter with its multiple of the rate; `fresh` is for untrained ones."""
        return ((parameter, fresh) for parameter in self.parameters() if parameter.requires_grad)

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        """[words of all windows in order, width]. No window is empty."""
        raise NotImplementedError


def length_mask(lengths: Sequence[int], device: torch.device) -> Tensor:
    """[rows, steps]: true for the real steps of padded rows."""
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)
