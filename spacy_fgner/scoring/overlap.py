"""Which entities of a document overlap, or lie inside others."""

from collections.abc import Iterable, Iterator, Set

from ..tags.entity import Entity, outer_first


def overlapping(entities: Iterable[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """Every two entities that share a position, once, in one sweep."""
    unfinished: list[Entity] = []
    for entity in sorted(entities):
        unfinished = [other for other in unfinished if other.end > entity.start]
        yield from ((other, entity) for other in unfinished)
        unfinished.append(entity)


def inner(entities: Set[Entity]) -> set[Entity]:
    """The entities that lie inside a longer one."""
    pairs = map(outer_first, overlapping(entities))
    return {b for a, b in pairs if b.end <= a.end and (a.start, a.end) != (b.start, b.end)}
