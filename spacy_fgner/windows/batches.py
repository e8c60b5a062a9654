"""Runs windows through an encoder in batches of a bounded number of pieces."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain

import torch
import torch.nn.functional as F
from torch import Tensor

from .plan import Window

Encoder = Callable[[Sequence[Sequence[str]]], Tensor]


def batch_by_pieces(windows: Sequence[Window], budget: int) -> Iterator[list[int]]:
    """Indices of windows of like length; padded, each batch holds up to `budget` pieces."""
    batch: list[int] = []
    for index in sorted(range(len(windows)), key=lambda index: windows[index].pieces):
        if batch and (len(batch) + 1) * windows[index].pieces > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def encode(encoder: Encoder, windows: Sequence[Window]) -> Tensor:
    """The vectors of the kept words of one batch: [words, width]."""
    vectors = encoder([window.words for window in windows])
    rows: list[int] = []
    linked, stretches = [], []
    offset = 0
    for window in windows:
        for word, stretch in window.links:
            linked.append(offset + word)
            stretches.append(range(offset + stretch.start, offset + stretch.stop))
        rows += range(offset + window.kept.start, offset + window.kept.stop)
        offset += len(window.words)
    indices = partial(torch.tensor, device=vectors.device)
    if linked:
        starts = list(accumulate(map(len, stretches[:-1]), initial=0))
        means = F.embedding_bag(indices(list(chain(*stretches))), vectors, indices(starts))
        vectors = vectors.index_add(0, indices(linked), means)
    return vectors if len(rows) == offset else vectors[indices(rows)]


def score_windows(
    encoder: Encoder, head: Callable[[Tensor], Tensor], windows: Sequence[Window], budget: int
) -> list[Tensor]:
    """For each window, in their order: [kept words, tags]."""
    scores: dict[int, Tensor] = {}
    for indices in batch_by_pieces(windows, budget):
        batch = [windows[index] for index in indices]
        parts = head(encode(encoder, batch)).split([len(window.kept) for window in batch])
        scores.update(zip(indices, parts, strict=True))
    return [scores[index] for index in range(len(windows))]
