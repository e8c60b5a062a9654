"""Documents joined from sentences, and cut to the length that spaCy accepts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from ..errors import InputError
from ..tags.entity import Entity, inner_offsets
from .record import Record
from .separators import SEPARATOR

# spaCy refuses to tokenize a longer text.
MAX_CHARACTERS = 1_000_000


def join(records: Sequence[Record], name: str | None = None) -> Record:
    """One record of several, which must have the same types annotated."""
    joined = Record([], None, [], [], name, records[0].annotated)
    for record in records:
        offset = len(joined.words)
        joined.words += record.words
        joined.sentence_starts += [start + offset for start in record.sentence_starts]
        joined.entities += _moved(record.entities, offset)
    if any(record.spaces for record in records):
        joined.spaces = [space for r in records for space in r.spaces or [True] * len(r.words)]
    return joined


def grouped(records: Iterable[Record], size: int) -> Iterator[Record]:
    """Runs of lone sentences as documents of `size` sentences. Longer records stay as they are."""
    run: list[Record] = []
    for record in records:
        lone = len(record.sentence_starts) == 1
        if run and (not lone or len(run) == size or record.annotated != run[0].annotated):
            yield join(run, run[0].id)
            run = []
        if lone:
            run.append(record)
        else:
            yield record
    if run:
        yield join(run, run[0].id)


def parts(record: Record, edges: Sequence[int]) -> Iterator[Record]:
    """The stretches between `edges`, which cut no entity."""
    entities, starts = sorted(record.entities, key=lambda e: e.start), record.sentence_starts
    entity_starts = [entity.start for entity in entities]
    for start, end in pairwise(edges):
        within = entities[bisect_left(entity_starts, start) : bisect_left(entity_starts, end)]
        later = starts[bisect_right(starts, start) : bisect_left(starts, end)]
        yield Record(
            record.words[start:end],
            record.spaces and record.spaces[start:end],
            [0, *(sentence - start for sentence in later)],
            _moved(within, -start),
            record.id,
            record.annotated,
        )


def within_limit(record: Record) -> list[Record]:
    """The record or, if its text is too long, its parts: cut between sentences where it can be."""
    words, starts = record.words, record.sentence_starts
    gap = len(SEPARATOR) + 1
    if len("".join(words)) + len(words) + gap * len(starts) <= MAX_CHARACTERS:
        return [record]
    spaces = record.spaces or [True] * len(words)
    sizes = [len(word) + space for word, space in zip(words, spaces, strict=True)]
    for start in starts[1:]:
        sizes[start - 1] += gap
    at = list(accumulate(sizes, initial=0))
    inside = inner_offsets(record.entities)
    edges = [0]
    while at[-1] - at[edges[-1]] > MAX_CHARACTERS:
        reach = bisect_right(at, at[edges[-1]] + MAX_CHARACTERS) - 1
        sentences = starts[bisect_right(starts, edges[-1]) : bisect_right(starts, reach)]
        places = (*reversed(sentences), *range(reach, edges[-1], -1))
        edge = next((place for place in places if place not in inside), None)
        if edge is None:
            raise InputError(f"a token or an entity is longer than {MAX_CHARACTERS:,} characters")
        edges.append(edge)
    return list(parts(record, [*edges, len(words)]))


def _moved(entities: Sequence[Entity], by: int) -> list[Entity]:
    return [Entity(start + by, end + by, label) for start, end, label in entities]
