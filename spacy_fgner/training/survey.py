"""What a training corpus holds, found in one pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..corpora.record import Record
from ..tags.entity import outermost


@dataclass
class Survey:
    words: int = 0
    sentences: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    # Entities inside or across another, which flat tags cannot hold.
    inner: int = 0
    characters: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Survey":
        survey = cls()
        for record in records:
            survey.words += len(record.words)
            survey.sentences += len(record.sentence_starts)
            survey.labels.update(entity.label for entity in record.entities)
            survey.inner += len(record.entities) - len(outermost(record.entities))
            survey.characters.update("".join(record.words))
        return survey
