"""What went wrong in a document."""

from typing import NamedTuple

from ..tags.entity import Entity
from .overlap import overlapping
from .pair import Pair

KINDS = ("missed", "spurious", "wrong_type", "wrong_boundary")


class Mistake(NamedTuple):
    """A gold entity that was not found, a prediction that is wrong, or one of each."""

    gold: Entity | None
    predicted: Entity | None

    @property
    def kind(self) -> str:
        if self.gold is None:
            return "spurious"
        if self.predicted is None:
            return "missed"
        return "wrong_type" if self.gold[:2] == self.predicted[:2] else "wrong_boundary"

    @property
    def extent(self) -> tuple[int, int]:
        entities = [entity for entity in self if entity]
        return min(entity.start for entity in entities), max(entity.end for entity in entities)


def find_mistakes(pair: Pair) -> list[Mistake]:
    """In text order. Each entity that is not an exact match is part of exactly one mistake."""
    missed, spurious = set(pair.gold - pair.predicted), set(pair.predicted - pair.gold)
    candidates = [
        (a, b) if a in missed else (b, a)
        for a, b in overlapping(missed | spurious)
        if (a in missed) != (b in missed)
    ]
    mistakes = []
    for gold, predicted in sorted(candidates, key=lambda candidate: _distance(*candidate)):
        if gold in missed and predicted in spurious:
            missed.remove(gold)
            spurious.remove(predicted)
            mistakes.append(Mistake(gold, predicted))
    mistakes += [Mistake(gold, None) for gold in sorted(missed)]
    mistakes += [Mistake(None, predicted) for predicted in sorted(spurious)]
    return sorted(mistakes, key=lambda mistake: mistake.extent)


def _distance(gold: Entity, predicted: Entity) -> tuple[bool, bool, int]:
    """The same stretch is the closest match, then the same type, then the nearest edges."""
    shift = abs(gold.start - predicted.start) + abs(gold.end - predicted.end)
    return shift > 0, gold.label != predicted.label, shift
