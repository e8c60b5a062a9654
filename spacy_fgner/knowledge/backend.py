"""What retrieval asks of an index, and what every kind of index holds for an entry."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from ..errors import InputError
from .entry import Entry
from .terms import name_key

FORMAT_VERSION = 1
# `names` has the key of every name of an entry, and `own` that of its title alone.
KEY_FIELDS = ("names", "own")
TEXT_FIELDS = ("title", "text")
# Marks a second key in `own`, by which a glossary's line outranks an article of the same name.
GLOSSARY_MARK = "+"
# "Help! (song)" and "Paris, Texas" also go by their first part.
_QUALIFIER = re.compile(r" ?[(（][^(（]*[)）]$|, .*")

# A field and one exact value. No back end ever parses a sentence as a query.
Term = tuple[str, str]


class Passage(NamedTuple):
    title: str
    text: str


class Search(NamedTuple):
    """Entries that have `name` among their names, if it is given, by BM25 over `terms`.

    An entry that has a key of `bonuses` in its field `own` scores that much more.
    """

    name: str | None
    terms: Sequence[Term]
    limit: int
    bonuses: Sequence[tuple[str, float]] = ()


class Index(Protocol):
    size: int

    def frequencies(self, field: str, values: Collection[str]) -> dict[str, int]:
        """How many entries hold each value. Values that none holds are left out."""

    def search(self, searches: Sequence[Search]) -> list[list[Passage]]:
        """The hits of each search, best first."""


def keys(entry: Entry) -> dict[str, list[str]]:
    """The values of the `KEY_FIELDS`."""
    own, short = name_key(entry.title), _QUALIFIER.sub("", entry.title)
    others = entry.aliases if short == entry.title else [short, *entry.aliases]
    names = [key for key in dict.fromkeys([own, *map(name_key, others)]) if key]
    marked = [GLOSSARY_MARK + key for key in names] if entry.from_glossary else []
    return {"names": names, "own": [own, *marked]}


def texts(entry: Entry) -> dict[str, str]:
    """The values of the `TEXT_FIELDS`."""
    return {"title": entry.title, "text": f"{entry.title}\n{entry.text}"}


def check_format(version: object, origin: object) -> None:
    if version != FORMAT_VERSION:
        raise InputError(
            f"{origin}: the index is in format {version}; upgrade spacy-fgner or index again"
        )
