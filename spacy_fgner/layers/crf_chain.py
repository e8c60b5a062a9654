"""What the CRF's algorithms share: the steps between tags, and sequences laid out step by step.

They run in NumPy on the CPU, also for a model on a GPU. A chain is a long loop of small
operations, and one NumPy call costs a fraction of a torch call or a kernel launch.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

# A pack's arrays should stay in the processor's cache. One sequence is never divided.
PACK_SEQUENCES = 256
PACK_CELLS = 2**22
JOIN_CELLS = 2**18


class Links:
    """The legal steps between tags, in blocks of tags that have the same predecessors.

    With 200 types in BILOU, 801 tags have only 201 different sets of predecessors, of two sizes.
    """

    def __init__(self, legal: np.ndarray) -> None:
        """legal: bool [tags, next tags]."""
        self.legal = legal

    @cached_property
    def reverse(self) -> "Links":
        return Links(self.legal.T)

    @cached_property
    def blocks(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Pairs of sources [predecessors, sets, 1] and targets [sets, tags of a set]."""
        followers = defaultdict(list)
        for tag, column in enumerate(self.legal.T):
            followers[tuple(np.flatnonzero(column).tolist())].append(tag)
        by_shape = defaultdict(list)
        for sources, targets in followers.items():
            if sources:
                by_shape[len(sources), len(targets)].append((sources, targets))
        return [
            (np.array([s for s, _ in sets]).T[..., None].copy(), np.array([t for _, t in sets]))
            for sets in by_shape.values()
        ]


class Steps:
    """The score of each step from one tag to the next, where no weights means 0 for all."""

    # Up to here a dense matrix product beats summing block by block.
    DENSE_TAGS = 300

    def __init__(self, links: Links, weights: np.ndarray | None = None) -> None:
        self.links = links
        self.weights = weights
        plain = np.float32(0) if weights is None else weights
        self.scores = np.where(links.legal, plain, np.float32(-np.inf))

    @cached_property
    def reverse(self) -> "Steps":
        return Steps(self.links.reverse, None if self.weights is None else self.weights.T)

    @cached_property
    def top(self) -> float:
        return float(self.scores.max())

    @cached_property
    def factors(self) -> np.ndarray:
        """exp(score), scaled to at most 1."""
        return np.exp(self.scores - self.top)

    @cached_property
    def _block_weights(self) -> list[np.ndarray | None]:
        return [
            None if self.weights is None else self.weights[sources, targets][..., None]
            for sources, targets in self.links.blocks
        ]

    def spread(self, mass: np.ndarray, out: np.ndarray) -> None:
        """Take one step with probabilities [sequences, tags]."""
        if self.weights is None and len(self.scores) > self.DENSE_TAGS:
            out[:] = self.combine(np.add, mass, empty=0)
        else:
            np.dot(mass, self.factors, out=out)

    def combine(self, how: np.ufunc, values: np.ndarray, empty: float = -np.inf) -> np.ndarray:
        """Take one step with scores [sequences, tags], joining a tag's predecessors by `how`."""
        by_tag = np.ascontiguousarray(values.T)
        joined = np.empty_like(by_tag)
        joined.fill(empty)
        for (sources, targets), weights in zip(self.links.blocks, self._block_weights, strict=True):
            arriving = by_tag.take(sources, axis=0)
            joined[targets] = _join(how, arriving, weights)
        return joined.T


def _join(how: np.ufunc, arriving: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Reduce `arriving + weights` over the predecessors, as many at a time as fit the cache."""
    if weights is None:
        return how.reduce(arriving)
    size = max(1, JOIN_CELLS * len(weights) // (weights.size * arriving.shape[-1]))
    joined = how.reduce(arriving[:size] + weights[:size])
    for at in range(size, len(weights), size):
        how(joined, how.reduce(arriving[at : at + size] + weights[at : at + size]), out=joined)
    return joined


class Pack:
    """Sequences, longest first, as rows: all first words, then all second words, and so on.

    words: for each row, its word's place in the flat input.
    sequences: for each row, its sequence's number in the pack.
    steps: the rows of each position.
    previous: for each row after the first step, the row of the word before it.
    last: the row of each sequence's last word.
    """

    def __init__(self, starts: np.ndarray, lengths: np.ndarray) -> None:
        self.count = len(lengths)
        sizes = np.searchsorted(-lengths, -np.arange(lengths[0]))
        ends = sizes.cumsum()
        firsts = ends - sizes
        positions = np.arange(len(sizes)).repeat(sizes)
        self.sequences = np.arange(ends[-1]) - firsts[positions]
        self.words = starts[self.sequences] + positions
        self.steps = list(map(slice, firsts.tolist(), ends.tolist()))
        self.previous = (firsts[positions - 1] + self.sequences)[self.count :]
        self.last = firsts[lengths - 1] + np.arange(self.count)


def packs(lengths: Sequence[int] | np.ndarray, tags: int) -> Iterator[Pack]:
    """Deal flat sequences into packs of similar lengths."""
    sizes = np.asarray(lengths, dtype=np.int64)
    starts = sizes.cumsum() - sizes
    waiting = np.argsort(-sizes, kind="stable")
    while len(waiting):
        cells = sizes[waiting[:PACK_SEQUENCES]].cumsum() * tags
        count = max(1, int(cells.searchsorted(PACK_CELLS)))
        chosen, waiting = waiting[:count], waiting[count:]
        yield Pack(starts[chosen], sizes[chosen])
