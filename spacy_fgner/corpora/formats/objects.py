"""Files of one example after another: JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ...errors import InputError
from ..options import Options
from ..passage import Passage
from ..record import Record
from ..sources import Source
from ..summary import Summary
from .exports import Exports

JSON_START = re.compile(
    r'\s*(\{\s*["}]|\[\s*\{\s*["}]|\[\s*\]\s*$|(\[\s*){1,2}"([^"\\]|\\.)*"\s*,\s*\{)'
)
_ARRAY_START = re.compile(r"\s*\[(?!\s*\")")
_GAP = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")

Examples = Iterator[Record | Passage]


def read_json(source: Source, options: Options, summary: Summary) -> Examples:
    return read_examples(source, json_values(source, options.encoding), options, summary)


def read_examples(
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


def require_whole_characters(value: Any) -> None:
    """An escape can spell half a character, which no file can hold. That is a ValueError."""
    json.dumps(value, ensure_ascii=False).encode()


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
                require_whole_characters(value)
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
