"""Windows that show each sentence in several contexts (Luoma and Pyysalo 2020).

A document is a ring here: a window that reaches its end goes on at its start.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .plan import GUESS_MARGIN, Ruler, Window

MODES = ("spread", "cmv", "first", "context", "single")


class View(NamedTuple):
    """Words `start` to `end` of the ring, of which those in `voting` vote. Offsets may wrap."""

    start: int
    end: int
    voting: range


class Ring:
    """Plans the views of one document, each of up to `size` pieces."""

    def __init__(
        self, ruler: Ruler, sentence_starts: Sequence[int], breaks: Sequence[int], size: int
    ) -> None:
        self.length, self.size = len(ruler.words), size
        # Two turns, so that every window is a plain stretch.
        self.ruler = Ruler([*ruler.words] * 2, [*ruler.sizes] * 2)
        self.room = size - 2 * GUESS_MARGIN
        self.sentences = [
            core
            for start, end in pairwise(sentence_starts)
            for core in ruler.cores(range(start, end), self.room, sentence_starts)
        ]
        self.edges = self._twice([sentence.start for sentence in self.sentences])
        self.breaks = self._twice(breaks[:-1])

    def _twice(self, starts: Sequence[int]) -> list[int]:
        return [*starts, *(start + self.length for start in starts), 2 * self.length]

    def views(self, mode: str, passes: int) -> Iterator[View]:
        if mode == "spread":
            yield from self._spread(passes)
            return
        for sentence in self.sentences:
            if mode == "single":
                yield self._view(sentence, sentence.stop)
            elif mode == "context":
                yield self._centred(sentence)
            else:
                end = self._reach(sentence.start)
                voting = sentence if mode == "first" else range(sentence.start, self._whole(end))
                yield self._view(voting, end)

    def window(self, view: View) -> Window:
        words = self.ruler.words[view.start : view.end]
        return Window(words, self.ruler.pieces(view.start, view.end), range(len(words)))

    def run_lengths(self, view: View) -> list[int]:
        inner = self.breaks[
            bisect_right(self.breaks, view.start) : bisect_left(self.breaks, view.end)
        ]
        return [end - start for start, end in pairwise([view.start, *inner, view.end])]

    def _spread(self, passes: int) -> Iterator[View]:
        """Each pass tiles the ring once. With the tagger's own, they are evenly staggered."""
        period = min(self.room, self.ruler.pieces(0, self.length))
        marks = (self.ruler.forward(0, period * (k + 1) // (passes + 1)) for k in range(passes))
        starts = {self.edges[bisect_left(self.edges, mark)] % self.length for mark in marks}
        for first in sorted(starts - {0}):
            start, stop = first, first + self.length
            while start < stop:
                end = min(self._whole(self._reach(start)), stop)
                yield self._view(range(start, end), end)
                start = end

    def _centred(self, sentence: range) -> View:
        room = min(self.room, self.ruler.pieces(0, self.length))
        spare = room - self.ruler.pieces(sentence.start, sentence.stop)
        earliest = self.ruler.back(sentence.start + self.length, spare // 2)
        start = self.edges[bisect_left(self.edges, earliest)]
        # In the second turn, unless the window opens in the first.
        shift = 0 if start < self.length else self.length
        voting = range(sentence.start + self.length - shift, sentence.stop + self.length - shift)
        opening = self._view(range(start - shift, voting.stop), self._reach(start - shift))
        return opening._replace(voting=voting)

    def _reach(self, start: int) -> int:
        """The end of a full window from `start`, which holds no word twice."""
        return min(self.ruler.forward(start, self.room), start + self.length)

    def _whole(self, end: int) -> int:
        """The last sentence end up to `end`."""
        return self.edges[bisect_right(self.edges, end) - 1]

    def _view(self, voting: range, end: int) -> View:
        """The view reads on a little where a sentence's edge is only a guess."""
        before = self.breaks[bisect_right(self.breaks, voting.start) - 1]
        after = self.breaks[bisect_left(self.breaks, voting.stop)]
        start = max(self.ruler.back(voting.start, GUESS_MARGIN), before)
        return View(
            start, max(end, min(self.ruler.forward(voting.stop, GUESS_MARGIN), after)), voting
        )
