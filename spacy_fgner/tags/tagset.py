"""The numbered tags that a model scores, and which may follow which."""

from collections.abc import Iterable, Sequence

from .entity import Entity, outermost
from .schemes import OUTSIDE, entities_to_tags, split_tag, tags_to_entities


class TagSet:
    """Tags in BILOU or IOB2, with `O` as number 0."""

    def __init__(self, tags: Iterable[str]) -> None:
        self.tags = list(dict.fromkeys([OUTSIDE, *tags]))
        self.ids = {tag: number for number, tag in enumerate(self.tags)}
        self.parts = [split_tag(tag) for tag in self.tags]
        self.labels = sorted({label for _, label in self.parts if label})
        self.scheme = "BILOU" if any(position in "LU" for position, _ in self.parts) else "IOB2"

    @classmethod
    def from_labels(cls, labels: Iterable[str]) -> "TagSet":
        return cls(f"{position}-{label}" for label in sorted(labels) for position in "BILU")

    def __len__(self) -> int:
        return len(self.tags)

    def may_start(self) -> list[bool]:
        return [position not in "IL" for position, _ in self.parts]

    def may_end(self) -> list[bool]:
        return [self.scheme == "IOB2" or position not in "BI" for position, _ in self.parts]

    def may_follow(self) -> list[list[bool]]:
        """Row: the tag of one word. Column: the tag of the next."""
        starts = self.may_start()
        return [
            [
                ends if opens else position in "BI" and label == next_label
                for opens, (_, next_label) in zip(starts, self.parts, strict=True)
            ]
            for ends, (position, label) in zip(self.may_end(), self.parts, strict=True)
        ]

    def unknown(self, annotated: Sequence[str] | frozenset[str]) -> list[bool]:
        """The tags that an unlabelled word may have when only `annotated` types were labelled."""
        return [label not in annotated for _, label in self.parts]

    def encode(self, entities: Iterable[Entity], length: int) -> list[int]:
        """The tag numbers of `length` words. Of nested entities, the outermost are kept."""
        tags = entities_to_tags(outermost(entities), length, self.scheme)
        return [self.ids[tag] for tag in tags]

    def entities(self, ids: Iterable[int]) -> list[Entity]:
        return tags_to_entities([self.tags[number] for number in ids])
