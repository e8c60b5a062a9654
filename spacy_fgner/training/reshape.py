"""Cuts records into training examples of a useful length."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ..corpora.read import read_records
from ..corpora.record import Record
from ..corpora.resize import join, parts
from ..tags.entity import inner_offsets
from ..windows.words import Words

# A lone "sentence" longer than this is a document whose source marks none.
_LONGEST_SENTENCE = 120


def read_sentences(path: Path) -> Iterator[Record]:
    """A corpus for training, with sentence starts guessed where it has none."""
    for record in read_records(path):
        length = len(record.words)
        if len(record.sentence_starts) == 1 and length > _LONGEST_SENTENCE:
            guesses = Words(record.words, list(range(length)), [0, length], []).sentence_starts()
            inside = inner_offsets(record.entities)
            record.sentence_starts = [
                start
                for opening, end in pairwise(guesses)
                for start in range(opening, end, _LONGEST_SENTENCE)
                if start not in inside
            ]
        yield record


def cut(record: Record, size: int, first_size: int) -> Iterator[Record]:
    """Runs of whole sentences of up to `size` words; a longer sentence stands alone.

    The first run has up to `first_size` words, which moves all the edges.
    """
    length = len(record.words)
    if length <= first_size or len(record.sentence_starts) == 1:
        return iter([record])
    inside = inner_offsets(record.entities)
    starts = [start for start in record.sentence_starts if start not in inside]
    edges, room = [0], first_size
    for start, end in pairwise([*starts, length]):
        if end - edges[-1] > room and start > edges[-1]:
            edges.append(start)
            room = size
    return parts(record, [*edges, length])


def sentences(record: Record) -> list[Record]:
    return list(cut(record, 1, 1))


def window_per_sentence(record: Record, size: int) -> Iterator[Record]:
    """Each sentence with those that follow it, round to the start, up to `size` words."""
    ring = sentences(record)
    for first in range(len(ring)):
        window: list[Record] = []
        words = 0
        for place in range(first, first + len(ring)):
            sentence = ring[place % len(ring)]
            words += len(sentence.words)
            if window and words > size:
                break
            window.append(sentence)
        yield join(window)
