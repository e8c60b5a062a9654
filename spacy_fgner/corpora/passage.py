"""Raw text with entities at character offsets, and its way to tokens."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..errors import InputError
from ..tags.entity import Entity, outer_first
from .language import token_bounds
from .record import Record
from .separators import without_separators

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# More documents than anyone labels in a tool.
_REMEMBERED = 200_000
_INSIDE_WORD = re.compile("(?<=[A-Za-z])[a-z]")


@dataclass(slots=True)
class Passage:
    """One document. All offsets count characters.

    sentence_starts: each but the first follows a separator.
    tokens: where the source has them.
    """

    text: str
    entities: list[Entity] = field(default_factory=list)
    id: str | None = None
    sentence_starts: Sequence[int] = (0,)
    tokens: list[tuple[int, int]] | None = None

    def mark(
        self, start: int, end: int, label: str, repairs: Counter[str], mention: str | None = None
    ) -> None:
        """Add an entity, checked against the text and the source's copy of the `mention`."""
        if not 0 <= start < end <= len(self.text):
            size = len(self.text)
            raise InputError(f"offsets {start} to {end} do not lie in a text of {size} characters")
        found = self.text[start:end]
        if mention is not None and mention.split() != found.split():
            # Where the very mention stands close by, the text has moved under the offsets.
            near = self.text[max(start - len(mention) + 1, 0) : end + len(mention) - 1]
            moved = len(mention) == len(found) and mention in near
            if moved or _NOT_ALPHANUMERIC.sub("", mention) != _NOT_ALPHANUMERIC.sub("", found):
                raise InputError(
                    f"offsets {start} to {end} give {found!r:.60}, not {mention!r:.60}"
                )
            repairs["mentions whose punctuation differs from the text, read by offsets"] += 1
        if found.isspace() or not label.strip():
            raise InputError(f"the entity at offsets {start} to {end} has no text or no type")
        if (trimmed := found.strip()) != found:
            repairs["entities trimmed of white space"] += 1
            start += found.index(trimmed)
        self.entities.append(Entity(start, start + len(trimmed), label.strip()))

    def tokenized(self, lang: str | None, repairs: Counter[str]) -> Record:
        """The text is kept as it is. A token that an entity starts or ends in is split there."""
        text = self.text
        edges = sorted({edge for entity in self.entities for edge in entity[:2]})
        bounds: list[tuple[int, int]] = []
        for start, end in self.tokens or token_bounds(text, lang):
            if inner := edges[bisect_right(edges, start) : bisect_left(edges, end)]:
                repairs["tokens split at the edge of an entity"] += 1
            bounds += pairwise([start, *inner, end])
        words, spaces, starts = [], [], []
        done = 0
        for start, end in [*bounds, (len(text), len(text))]:
            # What lies between tokens, beyond one space, is a token too.
            for left, right in ((done, start), (max(start, done), end)):
                if left < right:
                    words.append(text[left:right])
                    starts.append(left)
                    spaces.append(right == end and text[end : end + 1] == " ")
                    done = right + spaces[-1]
        entities = [
            Entity(bisect_left(starts, start), bisect_left(starts, end), label)
            for start, end, label in self.entities
        ]
        sentences = [bisect_left(starts, start) for start in self.sentence_starts]
        return without_separators(Record(words, spaces, sentences, outer_first(entities), self.id))


def without_rivals(
    items: Iterable[Record | Passage], name: str, seen: dict[int, int]
) -> Iterator[Record | Passage]:
    """Refuse a document that comes again with other entities, as each annotator's copy does.

    `seen` holds the fingerprints of the documents so far, those of other files too.
    """
    for item in items:
        if isinstance(item, Passage) and item.id and len(seen) < _REMEMBERED:
            entities = hash(frozenset(item.entities))
            if seen.setdefault(hash((item.id, item.text)), entities) != entities:
                raise InputError(
                    f"{name}: the document {item.id!r:.40} comes again with other entities; keep "
                    "one annotator's, or merge them in their tool (--format takes every copy)"
                )
        yield item


def with_fitting_offsets(
    items: Iterable[Record | Passage], name: str
) -> Iterator[Record | Passage]:
    """Refuse a file whose offsets count in another way: most of its entities then cut a word."""
    entities, cutting, example = 0, 0, ""
    for item in items:
        if isinstance(item, Passage):
            entities += len(item.entities)
            for start, end, _ in item.entities:
                if _INSIDE_WORD.match(item.text, start) or _INSIDE_WORD.match(item.text, end):
                    cutting, example = cutting + 1, example or item.text[start:end]
        yield item
    if cutting > 2 and cutting > 0.6 * entities:
        raise InputError(
            f"{name}: {cutting} of {entities} entities cut a word, as {example!r:.40} does; "
            "offsets must count characters, the end excluded (--format takes them as they are)"
        )
