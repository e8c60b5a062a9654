"""Cuts and joins records, to make training examples of a useful length."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..corpora.record import Record
from ..tags.entity import Entity, inner_offsets, outer_first


def cut(record: Record, size: int, first_size: int) -> Iterator[Record]:
    """Runs of whole sentences of up to `size` words; a longer sentence stands alone.

    The first run has up to `first_size` words, which moves all the edges.
    """
    length = len(record.words)
    if length <= first_size or len(record.sentence_starts) == 1:
        yield record
        return
    inside = inner_offsets(record.entities)
    starts = [start for start in record.sentence_starts if start not in inside]
    edges, room = [0], first_size
    for start, end in pairwise([*starts, length]):
        if end - edges[-1] > room and start > edges[-1]:
            edges.append(start)
            room = size
    entities = outer_first(record.entities)
    entity_starts = [entity.start for entity in entities]
    for start, end in pairwise([*edges, length]):
        within = entities[bisect_left(entity_starts, start) : bisect_left(entity_starts, end)]
        yield Record(
            record.words[start:end],
            record.spaces and record.spaces[start:end],
            [s - start for s in starts[bisect_left(starts, start) : bisect_left(starts, end)]],
            _moved(within, -start),
            annotated=record.annotated,
        )


def window_per_sentence(record: Record, size: int) -> Iterator[Record]:
    """Each sentence with those that follow it, round to the start, up to `size` words."""
    sentences = list(cut(record, 1, 1))
    for first in range(len(sentences)):
        window, words = [], 0
        for place in range(first, first + len(sentences)):
            sentence = sentences[place % len(sentences)]
            words += len(sentence.words)
            if window and words > size:
                break
            window.append(sentence)
        yield join(window)


def join(records: Sequence[Record]) -> Record:
    """One record of several, which must have the same types annotated."""
    joined = Record([], None, [], [], annotated=records[0].annotated)
    spaces = []
    for record in records:
        offset = len(joined.words)
        joined.words += record.words
        joined.sentence_starts += [start + offset for start in record.sentence_starts]
        joined.entities += _moved(record.entities, offset)
        spaces += record.spaces or [True] * len(record.words)
    if any(record.spaces for record in records):
        joined.spaces = spaces
    return joined


def _moved(entities: Sequence[Entity], by: int) -> list[Entity]:
    return [Entity(start + by, end + by, label) for start, end, label in entities]
