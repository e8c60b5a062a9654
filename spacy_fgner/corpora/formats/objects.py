"""Files of one example after another: JSON, JSON Lines, and tables with a sentence a row."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from ...errors import InputError
from ..options import Options
from ..passage import Passage
from ..record import Record
from ..sources import Source
from ..summary import Summary
from .cells import SEPARATORS, TAG_NAMES, TOKEN_NAMES, Dialect, find_column, plain_name
from .exports import Exports
from .tags import is_tag

JSON_START = re.compile(
    r'\s*(\{\s*["}]|\[\s*\{\s*["}]|\[\s*\]\s*$|(\[\s*){1,2}"([^"\\]|\\.)*"\s*,\s*\{)'
)
_ARRAY_START = re.compile(r"\s*\[(?!\s*\")")
_GAP = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# NumPy prints an array without commas, and so does pandas when it saves one.
_LIST_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+""")

Examples = Iterator[Record | Passage]


def read_json(source: Source, options: Options, summary: Summary) -> Examples:
    return _read(source, json_values(source, options.encoding), options, summary)


def find_table(lines: Sequence[str], options: Options) -> Dialect | None:
    """The dialect of a table whose cells hold the tags, or the spans, of whole sentences."""
    for separator in SEPARATORS:
        dialect = Dialect.of(lines, separator, options.tag_columns)
        column = _tag_column(dialect, options)
        if separator != " " and column is not None:
            cells = [row[column].strip() for row in dialect.sample(lines) if len(row) > column]
            if any(cell.startswith("[") or _is_tag_list(cell) for cell in cells):
                return dialect
    return None


def read_table(source: Source, dialect: Dialect, options: Options, summary: Summary) -> Examples:
    return _read(source, _table_rows(source, dialect, options), options, summary)


def _read(
    source: Source, values: Iterable[tuple[int, Any]], options: Options, summary: Summary
) -> Examples:
    exports = Exports(options, summary)
    for count, (line, value) in enumerate(values, 1):
        try:
            example = exports.read(value)
        except InputError as error:
            # A whole array may stand on one line.
            raise source.error(
                line, f"{error} (example {count})" if count > line else error
            ) from None
        if example is not None:
            yield example
    try:
        exports.finish()
    except InputError as error:
        raise source.error(1, error) from None


def json_values(source: Source, encoding: str) -> Iterator[tuple[int, Any]]:
    """The items of one array, or values one after another, each with its line. In flat memory."""
    blocks, decode = source.blocks(encoding), json.JSONDecoder().raw_decode
    text = next(blocks, "")
    opening = _ARRAY_START.match(text)
    in_array, at = bool(opening), opening.end() if opening else 0
    line, counted = 1, 0
    while True:
        at = _GAP.match(text, at).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if in_array and text.startswith("]", at):
            in_array, at = False, at + 1
            continue
        try:
            value, end = decode(text, at)
            if _SURROGATE_ESCAPE.search(text, at, end):
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            # Blocks end with a line, so a value that is merely cut short fails at the very end.
            cut_short = not text[error.pos :].strip()
            more = "".join(islice(blocks, 1 + (len(text) - at) // 2**18)) if cut_short else ""
            if more:
                text, at, counted = text[at:] + more, 0, 0
            elif at < len(text) or in_array:
                cause = "the file ends too early" if cut_short else error.msg
                line += 0 if cut_short else text.count("\n", at, error.pos)
                raise source.error(line, f"not valid JSON ({cause})") from None
            else:
                return
        except (RecursionError, ValueError):
            raise source.error(
                line, "not valid JSON (half a character, or nested too deep)"
            ) from None
        else:
            yield line, value
            at = end


def _table_rows(source: Source, dialect: Dialect, options: Options) -> Iterator[tuple[int, Any]]:
    names = dialect.names
    tags, tokens = _tag_column(dialect, options), find_column(names, TOKEN_NAMES)
    assert tags is not None and tokens is not None
    for number, row in dialect.rows(source, options.encoding):
        if not "".join(row).strip() or list(map(plain_name, row)) == names:
            continue
        if len(row) <= max(tags, tokens) or any(row[len(names) :]):
            raise source.error(number, f"{len(row)} columns where the header has {len(names)}")
        example: dict[str, Any] = {
            n: cell for n, cell in zip(names, row, strict=False) if n.endswith("id")
        }
        try:
            labels = _cell_list(row[tags].strip())
            if labels and isinstance(labels[0], str | int):
                listed = re.fullmatch(r"\s*\[\s*['\"‘’“”].*\]\s*", row[tokens], re.S)
                example |= {
                    "tokens": _cell_list(row[tokens].strip()) if listed else row[tokens],
                    "tags": labels,
                }
            else:
                example |= {
                    "text": row[find_column(names, ["text", names[tokens]]) or 0],
                    "spans": labels,
                }
        except (ValueError, SyntaxError):
            raise source.error(number, "a cell opens with '[' but is not a list") from None
        yield number, example


def _tag_column(dialect: Dialect, options: Options) -> int | None:
    return find_column(dialect.names, [*map(plain_name, options.tag_columns), *TAG_NAMES])


def _is_tag_list(cell: str) -> bool:
    tags = re.split(r"[\s,]+", cell)
    return len(tags) > 1 and ("O" in tags or all(is_tag(tag) or tag.isdigit() for tag in tags))


def _cell_list(cell: str) -> list:
    """A list as JSON, Python or NumPy writes it, or as tags between spaces or commas."""
    if not cell.startswith("["):
        return re.findall(r"[^\s,]+", cell)
    try:
        return list(json.loads(cell))
    except ValueError:
        if re.match(r"\[\s*[\[({]", cell):
            return list(ast.literal_eval(cell))
        return [ast.literal_eval(item) for item in _LIST_ITEM.findall(cell)]
