"""An entity, and the relations between several."""

from collections.abc import Iterable
from typing import NamedTuple


class Entity(NamedTuple):
    """A labelled stretch. `end` is exclusive; the owner says whether tokens or characters count."""

    start: int
    end: int
    label: str


def outer_first(entities: Iterable[Entity]) -> list[Entity]:
    """Earlier start first, then longer first. Entities on one stretch keep their order."""
    return sorted(entities, key=lambda entity: (entity.start, -entity.end))


def outermost(entities: Iterable[Entity]) -> list[Entity]:
    """The flat view: every entity that overlaps none taken before it in `outer_first` order."""
    flat: list[Entity] = []
    for entity in outer_first(entities):
        if not flat or entity.start >= flat[-1].end:
            flat.append(entity)
    return flat


def inner_offsets(entities: Iterable[Entity]) -> dict[int, Entity]:
    """The offsets at which a cut would part an entity, each with such an entity."""
    return {offset: entity for entity in entities for offset in range(entity.start + 1, entity.end)}
