"""Spreadsheets that hold whole texts: with lists of tags or spans, or with a row an entity."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from ..options import Options
from ..passage import Passage
from ..sources import Source
from ..summary import Summary
from .cells import TAG_NAMES, TOKEN_NAMES, Dialect, find_column, names_tokens_and, plain_name
from .objects import Examples, read_examples, require_whole_characters
from .spans import END_KEYS, LABEL_KEYS, START_KEYS
from .tags import is_tag

# NumPy prints an array without commas, and so does pandas when it saves one.
_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,'"‘’“”\[\]]++"""
_LIST = re.compile(rf"\[(?:[\s,]*+(?:{_ITEM}))*+[\s,]*\]")
_TOKEN_LIST = re.compile(r"\[\s*['\"‘’“”].*\]", re.S)

Rows = Iterator[tuple[int, dict[str, Any]]]


def find_table(lines: Sequence[str], options: Options) -> Dialect | None:
    for separator in "\t,;|":
        dialect = Dialect.of(
            lines, separator, names_tokens_and([*options.tag_columns, *LABEL_KEYS])
        )
        if (column := _tag_column(dialect, options)) is not None:
            cells = [row[column].strip() for row in dialect.sample(lines) if len(row) > column]
            # Tokens may have offsets too, but some of them are tagged O.
            has_entity_rows = _has_offsets(dialect) and not any(map(is_tag, cells))
            if has_entity_rows or any(cell[:1] == "[" or _is_tag_list(cell) for cell in cells):
                return dialect
    return None


def read_table(source: Source, dialect: Dialect, options: Options, summary: Summary) -> Examples:
    if not _has_offsets(dialect):
        yield from read_examples(source, _text_rows(source, dialect, options), options, summary)
        return
    # The rows of one text may stand anywhere, as in a sheet that was sorted by type.
    passages: dict[str, Passage] = {}
    for row in read_examples(source, _entity_rows(source, dialect, options), options, summary):
        assert isinstance(row, Passage)
        if (passage := passages.setdefault(row.text, row)) is not row:
            passage.entities += row.entities
    yield from passages.values()


def _text_rows(source: Source, dialect: Dialect, options: Options) -> Rows:
    names = dialect.names
    tags, tokens = _tag_column(dialect, options), find_column(names, TOKEN_NAMES)
    assert tags is not None and tokens is not None
    text = names.index("text") if "text" in names else tokens
    for number, row in dialect.filled_rows(source, options.encoding, max(tags, tokens) + 1):
        example = _identity(names, row)
        try:
            labels, words = _cell_list(row[tags].strip()), row[tokens].strip()
            if labels and isinstance(labels[0], str | int):
                listed = _TOKEN_LIST.fullmatch(words)
                example |= {"tokens": _cell_list(words) if listed else words, "tags": labels}
            else:
                example |= {"text": row[text], "spans": labels}
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise source.error(number, "a cell opens with '[' but is not a list") from None
        yield number, example


def _entity_rows(source: Source, dialect: Dialect, options: Options) -> Rows:
    """An empty text continues the one above, and a row without an entity gives only its text."""
    names, text = dialect.names, ""
    column, label = find_column(names, ("sentence", "text")), _tag_column(dialect, options)
    assert column is not None and label is not None
    for number, row in dialect.filled_rows(source, options.encoding, 1):
        text, row[column] = row[column] or text, ""
        span = {name: cell for name, cell in zip(names, row, strict=True) if cell}
        is_entity = row[label].strip() or not span.keys().isdisjoint(START_KEYS)
        spans = [span | {"label": row[label]}] if is_entity else []
        yield number, _identity(names, row) | {"text": text, "spans": spans}


def _identity(names: Sequence[str], row: Sequence[str]) -> dict[str, Any]:
    cells = zip(names, row, strict=True)
    return {name: cell for name, cell in cells if name.endswith(("id", "annotator"))}


def _has_offsets(dialect: Dialect) -> bool:
    names = set(dialect.names)
    return all(names.intersection(keys) for keys in (START_KEYS, END_KEYS, ("sentence", "text")))


def _tag_column(dialect: Dialect, options: Options) -> int | None:
    usual = LABEL_KEYS if _has_offsets(dialect) else TAG_NAMES
    return find_column(dialect.names, [*map(plain_name, options.tag_columns), *usual])


def _is_tag_list(cell: str) -> bool:
    tags = re.split(r"[\s,]+", cell)
    return len(tags) > 1 and ("O" in tags or all(is_tag(tag) or tag.isdigit() for tag in tags))


def _cell_list(cell: str) -> list:
    """A list as JSON, Python or NumPy writes it, or as tags between spaces or commas."""
    if not cell.startswith("["):
        return re.findall(r"[^\s,]+", cell)
    try:
        items = json.loads(cell)
    except ValueError:
        # Python warns of a backslash that escapes nothing, and keeps it.
        with warnings.catch_warnings(action="ignore"):
            if re.match(r"\[\s*[\[({]", cell):
                items = ast.literal_eval(cell)
            elif _LIST.fullmatch(cell):
                found = re.findall(_ITEM, cell)
                items = [ast.literal_eval(item) if item[0] in "'\"" else item for item in found]
            else:
                raise
    if "\\" in cell:
        require_whole_characters(items)
    return list(items)
