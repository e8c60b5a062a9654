"""What every score is computed from: one text with its gold and its predicted entities."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..tags.entity import Entity


@dataclass(frozen=True, slots=True)
class Pair:
    """One document. Entities are in character offsets of `text`."""

    text: str
    gold: frozenset[Entity]
    predicted: frozenset[Entity]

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
        return cls(text, answers, frozenset(judged))
