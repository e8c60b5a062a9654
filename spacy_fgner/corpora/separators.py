"""The empty line that stands between the known sentences of a Doc, but not of a Record."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from ..tags.entity import Entity
from .record import Record

SEPARATOR = "\n\n"
T = TypeVar("T")


def with_separators(record: Record) -> Record:
    """The tokens of the record's Doc. A separator ends the sentence before it."""
    starts = record.sentence_starts
    if len(starts) < 2:
        return record

    def spread(items: list[T], filler: T) -> list[T]:
        result = items[: starts[1]]
        for start, end in pairwise([*starts[1:], len(items)]):
            result.append(filler)
            result += items[start:end]
        return result

    return replace(
        record,
        words=spread(record.words, SEPARATOR),
        spaces=record.spaces and spread(record.spaces, False),
        sentence_starts=[start + number for number, start in enumerate(starts)],
        entities=[
            Entity(
                start + bisect_right(starts, start) - 1, end + bisect_left(starts, end) - 1, label
            )
            for start, end, label in record.entities
        ],
    )


def without_separators(record: Record) -> Record:
    """The inverse, for the tokens of any Doc.

    Sentence starts without a separator count only among pre-split tokens. In raw text they are
    often a parser's guesses, and separators would change the text.
    """
    words, starts = record.words, record.sentence_starts[1:]
    if not starts:
        return record
    inside = {token for start, end, _ in record.entities for token in range(start + 1, end)}
    starts = [start for start in starts if start not in inside]
    gaps = [start - 1 for start in starts if start > 1 and words[start - 1] == SEPARATOR]
    if record.spaces is not None:
        starts = [gap + 1 for gap in gaps]

    def moved(token: int) -> int:
        return token - bisect_left(gaps, token)

    def closed(items: list[T]) -> list[T]:
        runs = pairwise([-1, *gaps, len(items)])
        return [item for before, after in runs for item in items[before + 1 : after]]

    entities = (Entity(moved(start), moved(end), label) for start, end, label in record.entities)
    return replace(
        record,
        words=closed(words),
        spaces=record.spaces and closed(record.spaces),
        sentence_starts=sorted({0, *map(moved, starts)}),
        entities=[entity for entity in entities if entity.start < entity.end],
    )
