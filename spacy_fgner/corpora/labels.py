"""Renaming, dropping and lumping entity types."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..tags.entity import Entity
from .record import Record

CATCH_ALL = "miscellaneous"


@dataclass(frozen=True)
class LabelMap:
    """`names` renames types. Then all but the `only` ones, if any, become `rest`. "" drops."""

    names: Mapping[str, str] = field(default_factory=dict)
    only: Collection[str] = ()
    rest: str = ""

    @classmethod
    def parse(cls, pairs: Iterable[str], only: str = "") -> "LabelMap":
        """From `OLD=NEW` pairs and from types, both with commas between them."""
        names = {}
        for pair in filter(str.strip, ",".join(pairs).split(",")):
            old, equals, new = pair.partition("=")
            if not equals or not old.strip():
                raise InputError(f"--map: '{pair}' is not OLD=NEW, or OLD= to drop a type")
            names[old.strip()] = new.strip()
        return cls(names, [name.strip() for name in only.split(",") if name.strip()])

    @classmethod
    def keeping_top(cls, types: Counter[str], number: int, catch_all: str) -> "LabelMap":
        """Types that are as frequent go by their names, so the order of a file plays no part."""
        ranked = sorted(types.keys() - {catch_all}, key=lambda name: (-types[name], name))
        return cls({}, frozenset(ranked[:number]), catch_all)

    def name(self, label: str) -> str:
        name = self.names.get(label, label)
        return name if not self.only or name in self.only else self.rest

    def check(self, seen: Collection[str]) -> None:
        """A misspelt type would leave its entities as they were, or drop them all."""
        unknown = self.names.keys() - set(seen) | set(self.only) - set(map(self.name, seen))
        if unknown:
            known = ", ".join(sorted(seen))
            raise InputError(
                f"no entity has the type {', '.join(sorted(unknown))}; found {known:.300}"
            )

    def require_one_spelling(self, seen: Collection[str]) -> None:
        """`per` beside `PER` would be learned as two types."""
        spellings: dict[str, str] = {}
        for name in sorted(set(map(self.name, seen))):
            if (other := spellings.setdefault(name.casefold(), name)) != name:
                raise InputError(
                    f"the types {other} and {name} differ only in letter case; "
                    f"`fgner convert --map {name}={other}` joins them"
                )

    def apply(self, records: Iterable[Record], repairs: Counter[str]) -> Iterator[Record]:
        if not self.names and not self.only:
            yield from records
            return
        for record in records:
            renamed = [
                Entity(start, end, self.name(label)) for start, end, label in record.entities
            ]
            entities = [entity for entity in dict.fromkeys(renamed) if entity.label]
            if dropped := len(renamed) - len(entities):
                repairs["entities dropped by the label map"] += dropped
            annotated = record.annotated and frozenset(
                filter(None, map(self.name, record.annotated))
            )
            yield replace(record, entities=entities, annotated=annotated)


def counting_types(records: Iterable[Record], seen: Counter[str]) -> Iterator[Record]:
    for record in records:
        for entity in record.entities:
            seen[entity.label] += 1
        yield record
