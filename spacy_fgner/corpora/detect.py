"""Which format a file has, and its reader."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ..errors import InputError
from .docbin import read_docbin
from .formats.cells import sample_lines
from .formats.columns import read_columns
from .formats.dump import looks_like_dump, read_dump
from .formats.inline import (
    BOSON_MARK,
    INLINE_MARK,
    find_marked_sheet,
    read_boson,
    read_inline,
    read_marked_sheet,
)
from .formats.layout import find_layout
from .formats.objects import JSON_START, read_json
from .formats.standoff import PUBTATOR_TEXT, read_pubtator
from .formats.tables import find_table, read_table
from .options import Options
from .passage import Passage
from .record import Record
from .sources import Source
from .summary import Summary

FORMATS = ("columns", "table", "dump", "json", "pubtator", "brat", "inline", "boson", "docbin")
# What users also call them.
_ALIASES = {
    **dict.fromkeys(("conll", "iob", "csv", "tsv"), ("table", "columns")),
    **dict.fromkeys(("jsonl", "prodigy", "doccano", "labelstudio", "cluener"), ("json",)),
    "ewnertc": ("dump",),
    "spacy": ("docbin",),
}
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".parquet", ".arrow")

Reader = Callable[[Options, Summary], Iterator[Record | Passage]]


def find_reader(source: Source, options: Options) -> tuple[str, Reader] | None:
    """The name of the format, and its reader. None for a file without text."""
    wanted = _wanted_formats(options.format)
    if wanted == ("docbin",) or "docbin" in wanted and source.suffix == ".spacy":
        return "docbin", partial(read_docbin, source)
    if source.suffix in _SPREADSHEETS:
        raise InputError(f"{source.name}: save it as CSV or JSON Lines first")
    lines = sample_lines(source, options.encoding)
    text = "\n".join(lines)
    if not text.strip():
        return None

    def chosen(name: str, recognised: Callable[[], object]) -> bool:
        return name in wanted and (len(wanted) == 1 or bool(recognised()))

    try:
        if chosen("json", lambda: source.suffix in (".json", ".jsonl", ".ndjson")):
            return "json", partial(read_json, source)
        if chosen("pubtator", lambda: any(map(PUBTATOR_TEXT.match, lines[:20]))):
            return "pubtator", partial(read_pubtator, source)
        if chosen("json", lambda: JSON_START.match(text)):
            return "json", partial(read_json, source)
        if "table" in wanted and (dialect := find_table(lines, options)):
            return "table", partial(read_table, source, dialect)
        is_sheet = source.suffix in (".csv", ".tsv") and not {"table", "inline"}.isdisjoint(wanted)
        if is_sheet and (dialect := find_marked_sheet(lines)):
            return "inline", partial(read_marked_sheet, source, dialect)
        if chosen("dump", lambda: looks_like_dump(lines)):
            return "dump", partial(read_dump, source)
        # A few short sentences can line up like columns.
        marked = sum(bool(INLINE_MARK.search(line)) for line in lines if "\t" not in line)
        if chosen("inline", lambda: 5 * marked > sum(map(bool, lines))):
            return "inline", partial(read_inline, source)
        if "columns" in wanted and (layout := find_layout(lines, options)):
            return "columns", partial(read_columns, source, layout)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    if chosen("boson", lambda: BOSON_MARK.search(text)):
        return "boson", partial(read_boson, source)
    if chosen("inline", lambda: INLINE_MARK.search(text)):
        return "inline", partial(read_inline, source)
    first = next(number for number, line in enumerate(lines, 1) if line.strip())
    known = f"the format {options.format}" if options.format else "any known format"
    hint = "`fgner convert --format` can name one"
    raise source.error(first, f"found no tags or entities of {known} from here on; {hint}")


def _wanted_formats(name: str | None) -> Sequence[str]:
    if name is None or name == "auto":
        return FORMATS
    name = name.lower()
    if name not in FORMATS and name not in _ALIASES:
        raise InputError(f"--format: '{name}' is not one of {', '.join(FORMATS)}")
    return _ALIASES.get(name, (name,))
