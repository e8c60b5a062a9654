"""Nested entities as a stack of BILOU tags for each word (Straková et al. 2019).

An entity keeps one depth over all its words, so each depth is a flat tag sequence.
"""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from .entity import Entity, outer_first
from .schemes import OUTSIDE, entities_to_tags, split_tag, tags_to_entities
from .tagset import TagSet

# Joins a stack into one class. Unlike "|", it is in no type's name.
JOINER = "\t"
# The position of a token's first, middle and last word, when a model splits it into several.
_SPLIT = {"B": "BII", "I": "III", "L": "IIL", "U": "BIL"}


def by_depth(entities: Iterable[Entity]) -> list[list[Entity]]:
    """Flat layers, the outermost first. An entity that crosses an earlier one is left out."""
    layers: list[list[Entity]] = []
    around: list[Entity] = []
    for entity in outer_first(sorted(entities)):
        while around and around[-1].end <= entity.start:
            around.pop()
        if around and around[-1].end < entity.end:
            continue
        if len(around) == len(layers):
            layers.append([])
        layers[len(around)].append(entity)
        around.append(entity)
    return layers


def entities_to_stacks(entities: Iterable[Entity], length: int) -> list[tuple[str, ...]]:
    layers = [entities_to_tags(layer, length, "BILOU") for layer in by_depth(entities)]
    return [tuple(layer[i] for layer in layers if layer[i] != OUTSIDE) for i in range(length)]


def stacks_to_entities(stacks: Sequence[Sequence[str]]) -> list[Entity]:
    layers = zip_longest(*stacks, fillvalue=OUTSIDE)
    return list(dict.fromkeys(entity for layer in layers for entity in tags_to_entities(layer)))


class NestedTagSet(TagSet):
    """Each class is a whole stack. `parts` describes its outermost tag."""

    def __init__(self, tags: Iterable[str]) -> None:
        tags = list(dict.fromkeys([OUTSIDE, *tags]))
        super().__init__(tag.partition(JOINER)[0] for tag in tags)
        self.flat = TagSet(self.tags)
        self.tags, self.ids = tags, {tag: number for number, tag in enumerate(tags)}
        self.stacks = [tag.split(JOINER) for tag in tags]
        self.parts = [split_tag(stack[0]) for stack in self.stacks]
        self.depth = max(map(len, self.stacks))

    @classmethod
    def from_stacks(cls, labels: Iterable[str], stacks: Iterable[Sequence[str]]) -> "NestedTagSet":
        """All flat tags, the given stacks, and what they become when a token is split."""
        joined = set()
        for stack in stacks:
            parts = [split_tag(tag) for tag in stack]
            joined.add(JOINER.join(stack))
            for place in range(3):
                joined.add(JOINER.join(f"{_SPLIT[p][place]}-{label}" for p, label in parts))
        return cls([*TagSet.from_labels(labels).tags, *sorted(joined)])

    def _open(self, positions: str) -> list[tuple[str, ...]]:
        parts = (map(split_tag, stack) for stack in self.stacks)
        return [tuple(label for position, label in own if position in positions) for own in parts]

    def may_start(self) -> list[bool]:
        return [not going_on for going_on in self._open("IL")]

    def may_end(self) -> list[bool]:
        return [not left_open for left_open in self._open("BI")]

    def may_follow(self) -> list[list[bool]]:
        continued = self._open("IL")
        return [[left_open == going_on for going_on in continued] for left_open in self._open("BI")]

    def encode(self, entities: Iterable[Entity], length: int) -> list[int]:
        entities = list(entities)
        tags = [JOINER.join(stack) or OUTSIDE for stack in entities_to_stacks(entities, length)]
        # Stacks that the corpus never showed arise only where a tokenizer merges gold tokens.
        known = all(tag in self.ids for tag in tags)
        return [self.ids[tag] for tag in tags] if known else super().encode(entities, length)

    def entities(self, ids: Iterable[int]) -> list[Entity]:
        return stacks_to_entities([self.stacks[number] for number in ids])
