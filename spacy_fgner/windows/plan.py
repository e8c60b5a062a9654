"""Cuts the words of a Doc into windows that an encoder can read."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

# How far a window of whole sentences reads past a guessed end, in pieces.
GUESS_MARGIN = 8


class Window(NamedTuple):
    """Words for an encoder. Those in `kept` are tagged; the others are their context.

    links: pairs of a word and a stretch of words, whose mean vector is added to that word's.
    """

    words: Sequence[str]
    pieces: int
    kept: range
    links: Sequence[tuple[int, range]] = ()


@dataclass
class Ruler:
    """Measures stretches of a Doc's words in pieces."""

    words: Sequence[str]
    sizes: Sequence[int]

    def __post_init__(self) -> None:
        self.before = [0, *accumulate(self.sizes)]

    def pieces(self, start: int, end: int) -> int:
        return self.before[end] - self.before[start]

    def forward(self, start: int, pieces: int) -> int:
        """The end of the longest stretch from `start` that takes no more than `pieces`."""
        return bisect_right(self.before, self.before[start] + pieces) - 1

    def back(self, end: int, pieces: int) -> int:
        return bisect_left(self.before, self.before[end] - pieces)

    def window(self, core: range, margin: int, within: range) -> Window:
        """`core`, with up to `margin` pieces of context on each side, taken from `within`."""
        start = max(self.back(core.start, margin), within.start)
        end = min(self.forward(core.stop, margin), within.stop)
        kept = range(core.start - start, core.stop - start)
        return Window(self.words[start:end], self.pieces(start, end), kept)

    def cores(self, within: range, size: int, sentence_starts: Sequence[int]) -> Iterator[range]:
        """Stretches of up to `size` pieces that tile `within`, whole sentences if possible."""
        start = within.start
        while start < within.stop:
            end = min(max(self.forward(start, size), start + 1), within.stop)
            sentence = sentence_starts[bisect_right(sentence_starts, end) - 1]
            if end < within.stop and self.pieces(start, sentence) > size // 2:
                end = sentence
            yield range(start, end)
            start = end


def document_windows(
    ruler: Ruler, sentence_starts: Sequence[int], size: int, margin: int
) -> list[Window]:
    """Windows of up to `size` pieces, packed with sentences. Each word is kept in exactly one."""
    everything = range(len(ruler.words))
    room = size if ruler.before[-1] <= size else size - 2 * margin
    cores = ruler.cores(everything, room, sentence_starts)
    return [ruler.window(core, margin, everything) for core in cores]


def sentence_windows(
    ruler: Ruler, sentence_starts: Sequence[int], breaks: Sequence[int], size: int
) -> list[Window]:
    """A window for each sentence. It reads on past an end that is only a guess."""
    windows = []
    for start, end in pairwise(sentence_starts):
        run = bisect_right(breaks, start)
        within = range(breaks[run - 1], breaks[run])
        cores = ruler.cores(range(start, end), size - 2 * GUESS_MARGIN, sentence_starts)
        windows += [ruler.window(core, GUESS_MARGIN, within) for core in cores]
    return windows
