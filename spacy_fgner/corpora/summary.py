"""What was read or written."""

from collections import Counter
from dataclasses import dataclass, field

from .record import Record


@dataclass
class Summary:
    documents: int = 0
    sentences: int = 0
    tokens: int = 0
    types: Counter[str] = field(default_factory=Counter)
    # Everything that was changed or left out, by what was done.
    repairs: Counter[str] = field(default_factory=Counter)
    # The formats and tag schemes that were recognised.
    forms: set[str] = field(default_factory=set)
    lang: str | None = None

    def add(self, record: Record) -> None:
        self.documents += 1
        self.sentences += len(record.sentence_starts)
        self.tokens += len(record.words)
        for entity in record.entities:
            self.types[entity.label] += 1

    def counts(self) -> str:
        return (
            f"{self.documents:,} documents, {self.sentences:,} sentences, {self.tokens:,} tokens, "
            f"{self.types.total():,} entities of {len(self.types):,} types"
        )

    def by_type(self) -> str:
        return ", ".join(f"{label} {count:,}" for label, count in self.types.most_common())

    def repair_lines(self) -> list[str]:
        return [f"{repair}: {count:,}" for repair, count in self.repairs.items() if count]
