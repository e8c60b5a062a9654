"""Precision, recall and F1 over exact spans."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from ..tags.entity import Entity


def prf(correct: int, predicted: int, gold: int) -> dict[str, float]:
    """A ratio with nothing to divide by is 0."""
    return {
        "p": correct / max(predicted, 1),
        "r": correct / max(gold, 1),
        "f": 2 * correct / max(predicted + gold, 1),
    }


@dataclass(slots=True)
class Tally:
    """Entities counted by type."""

    correct: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    gold: Counter[str] = field(default_factory=Counter)

    def add(self, gold: Set[Entity], predicted: Set[Entity]) -> None:
        self.correct.update(entity.label for entity in gold & predicted)
        self.predicted.update(entity.label for entity in predicted)
        self.gold.update(entity.label for entity in gold)

    def micro(self) -> dict[str, float]:
        return prf(self.correct.total(), self.predicted.total(), self.gold.total())

    def per_type(self) -> dict[str, dict[str, float]]:
        """Every type that is in the gold data or was predicted."""
        return {
            label: prf(self.correct[label], self.predicted[label], self.gold[label])
            for label in sorted({*self.gold, *self.predicted})
        }

    def scores(self) -> dict[str, Any]:
        """Under the names that spaCy uses."""
        per_type = self.per_type()
        return {
            **{f"ents_{name}": value for name, value in self.micro().items()},
            "ents_macro_f": fmean([scores["f"] for scores in per_type.values()] or [0.0]),
            "ents_per_type": per_type,
        }
