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

    def details(self, types: Counter[str], lang: str | None) -> list[str]:
        """Lines on how the input was read, and on the `types` and language of the output."""
        return [
            f"read as: {', '.join(sorted(self.forms, key=str.lower))}",
            f"language: {lang or 'not recorded (--lang records one)'}",
            f"types: {', '.join(f'{name} {count:,}' for name, count in types.most_common())}",
            *(self.repair_lines() or ["repairs: none"]),
        ]

    def repair_lines(self) -> list[str]:
        return [f"repair: {count:,} {repair}" for repair, count in self.repairs.items() if count]
