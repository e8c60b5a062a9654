"""Character offsets, carried between two spacings of one text."""

from bisect import bisect_left
from collections.abc import Iterable

from ..errors import InputError
from ..tags.entity import Entity


def carry(entities: Iterable[Entity], source: str, target: str) -> list[Entity]:
    """Move entities from `source` to `target`, which may differ from it in white space only."""
    if source == target:
        return list(entities)
    old, new = _visible(source), _visible(target)
    if len(old) != len(new):
        raise InputError(f"Cannot compare two different texts: {source[:40]!r}, {target[:40]!r}")
    ranks = ((bisect_left(old, e.start), bisect_left(old, e.end), e.label) for e in entities)
    return [Entity(new[start], new[end - 1] + 1, label) for start, end, label in ranks]


def _visible(text: str) -> list[int]:
    return [index for index, character in enumerate(text) if not character.isspace()]
