"""What a training corpus holds, found in one pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..corpora.record import Record
from ..tags.entity import outermost
from ..tags.nesting import by_depth, entities_to_stacks


@dataclass
class Survey:
    words: int = 0
    sentences: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    # Entities inside or across another, which flat tags cannot hold.
    inner: int = 0
    # Those of them that stacks of tags cannot hold either.
    crossing: int = 0
    stacks: set[tuple[str, ...]] = field(default_factory=set)
    characters: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Survey":
        survey = cls()
        for record in records:
            survey.words += len(record.words)
            survey.sentences += len(record.sentence_starts)
            survey.labels.update(entity.label for entity in record.entities)
            if inner := len(record.entities) - len(outermost(record.entities)):
                survey.inner += inner
                survey.crossing += len(record.entities) - sum(map(len, by_depth(record.entities)))
                stacks = entities_to_stacks(record.entities, len(record.words))
                survey.stacks.update(filter(None, stacks))
            survey.characters.update("".join(record.words))
        return survey
