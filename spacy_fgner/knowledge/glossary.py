"""Entries with named fields: the rows of a table, and JSON objects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..corpora.formats.cells import Dialect, find_column, plain_name, sample_lines
from ..corpora.formats.objects import json_values
from ..corpora.sources import Source
from .entry import Entry, article_entry, glossary_entry

# What headers and keys call each field, in letters alone and best first.
FIELD_NAMES = {
    "name": ("name", "title", "term", "entity", "entityname", "名称"),
    "type": ("type", "entitytype", "category", "label", "class", "kind", "类型"),
    "description": ("description", "definition", "desc", "gloss", "meaning", "summary", "描述"),
    "text": ("text", "contents", "content", "abstract", "body", "passage"),
    "aliases": ("aliases", "alias", "synonyms", "synonym", "redirects", "别名"),
}
_ALIAS_SEPARATOR = re.compile("[|;；\n]")


def read_table(source: Source, encoding: str) -> Iterator[Entry]:
    dialect = _dialect(source, encoding)
    columns = _columns(dialect.names)
    for line, row in dialect.filled_rows(source, encoding, 2):
        yield _entry({field: row[at] for field, at in columns.items()}, source, line)


def read_objects(source: Source, encoding: str) -> Iterator[Entry]:
    for line, value in json_values(source, encoding):
        if not isinstance(value, dict):
            raise source.error(line, "not a JSON object")
        columns, values = _columns(tuple(value)), list(value.values())
        if not _describes(tuple(value)):
            raise source.error(line, "needs the key title or name, and text, description or type")
        yield _entry({field: values[at] for field, at in columns.items()}, source, line)


def _dialect(source: Source, encoding: str) -> Dialect:
    lines = sample_lines(source, encoding)
    dialects = [Dialect.of(lines, separator, _describes) for separator in ",;\t|"]
    if headed := [dialect for dialect in dialects if dialect.header]:
        return min(headed, key=lambda dialect: dialect.header)
    cause = "no header with the columns name, and type or description; nor a dump or JSON Lines"
    raise source.error(1, cause)


@lru_cache(maxsize=64)
def _columns(names: tuple[str, ...]) -> dict[str, int]:
    plain = list(map(plain_name, names))
    places = {field: find_column(plain, wanted) for field, wanted in FIELD_NAMES.items()}
    return {field: at for field, at in places.items() if at is not None}


def _describes(names: Sequence[str]) -> bool:
    fields = _columns(tuple(names))
    return "name" in fields and not {"type", "description", "text"}.isdisjoint(fields)


def _entry(fields: Mapping[str, Any], source: Source, line: int) -> Entry:
    def strings(field: str) -> list[str]:
        value = fields.get(field)
        items = value if isinstance(value, list) else [] if value is None else [value]
        if not all(type(item) in (str, int) for item in items):
            raise source.error(line, f"the {field} must be a string or a list of strings")
        return [text for item in items if (text := str(item).strip())]

    names, text = strings("name"), "\n".join(strings("text"))
    if not names:
        raise source.error(line, "the name is empty")
    aliases = names[1:] + [a for cell in strings("aliases") for a in _ALIAS_SEPARATOR.split(cell)]
    kind, description = ", ".join(strings("type")), " ".join(strings("description"))
    if text and not (kind or description):
        return article_entry(names[0], text, aliases)
    return glossary_entry(names[0], kind, " ".join(filter(None, (description, text))), aliases)


def type_in_words(label: str) -> str:
    """`HumanSettlement` or `human_settlement` as a user would type it."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_/-]", " ", label).lower()
