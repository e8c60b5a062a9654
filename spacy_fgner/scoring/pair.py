"""What every score is computed from: one text with its gold and its predicted entities."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..tags.entity import Entity
from .calibration import Outcome


@dataclass(frozen=True, slots=True)
class Pair:
    """One document. Entities are in character offsets of `text`."""

    text: str
    gold: frozenset[Entity]
    predicted: frozenset[Entity]
    confidences: Mapping[Entity, float | None] = field(default_factory=dict, compare=False)

    @classmethod
    def of(
        cls,
        text: str,
        gold: Iterable[Entity],
        predicted: Iterable[Entity],
        annotated: Collection[str] | None = None,
    ) -> "Pair":
        """Where only the `annotated` types were labelled, predictions of others are not judged."""
        answers = frozenset(gold)
        judged = (e for e in predicted if annotated is None or e.label in annotated or e in answers)
        confidences = predicted if isinstance(predicted, Mapping) else {}
        return cls(text, answers, frozenset(judged), confidences)

    def outcomes(self) -> Iterator[Outcome]:
        for entity, confidence in self.confidences.items():
            if confidence is not None and entity in self.predicted:
                yield confidence, entity in self.gold
