"""One tagged document as text, in each format that `fgner tag` writes."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..annotations import all_entities
from ..corpora.formats.cells import TAG_NAMES, plain_name
from ..corpora.separators import SEPARATOR
from ..scoring.examples import in_characters
from ..scoring.markup import PAGE_END, captioned, page_start
from ..tags.entity import Entity, outer_first, outermost
from ..tags.schemes import OUTSIDE, entities_to_tags
from .tag_input import Document

_COLUMNS = ("start", "end", "text", "label", "confidence")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Format(NamedTuple):
    render: Callable[[Document, Doc], str]
    start: str = ""
    end: str = ""


def _json_line(document: Document, doc: Doc) -> str:
    text = doc.text
    ours = {"text": text, "entities": _entities(doc, text)}
    fields = dict(document.fields)
    # Left in place, the input's annotation would be read back as if it were the prediction.
    displaced = {key: fields.pop(key) for key in list(fields) if _clashes(key, fields, text)}
    if displaced:
        displaced |= {"input": fields["input"]} if "input" in fields else {}
        fields["input"] = displaced
    if any(plain_name(key) == "text" for key in fields):
        del ours["text"]
    return json.dumps(fields | ours, ensure_ascii=False) + "\n"


def _clashes(key: str, fields: dict[str, Any], text: str) -> bool:
    """Whether an input field has a name of ours with another value, or holds spans or tags."""
    name, value = plain_name(key), fields[key]
    if name in ("text", "entities"):
        return value != text
    if not (name in (*TAG_NAMES, "annotations") and value and isinstance(value, list | dict)):
        return False
    return isinstance(value, dict) or isinstance(value[0], list | dict) or "tokens" in fields


def _entities(doc: Doc, text: str) -> list[dict[str, Any]]:
    found = in_characters(doc)
    rows = ((e.start, e.end, text[e.start : e.end], e.label, found[e]) for e in outer_first(found))
    return [
        dict(zip(_COLUMNS, (*row, confidence and round(confidence, 4)), strict=True))
        for *row, confidence in rows
    ]


def table_row(document: Document, doc: Doc) -> dict[str, Any]:
    return {"document": document.name, "text": doc.text, "entities": _entities(doc, doc.text)}


def _csv_rows(document: Document, doc: Doc) -> str:
    buffer = io.StringIO()
    rows = ([document.name, *entity.values()] for entity in _entities(doc, doc.text))
    csv.writer(buffer).writerows(map(inert, row) for row in rows)
    return buffer.getvalue()


def inert(cell: Any) -> Any:
    """A spreadsheet shows a cell that opens with an apostrophe, and does not compute it."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _conll(document: Document, doc: Doc) -> str:
    """IOB2. A word in nested entities has a tag for each layer, as in `I-ORG|B-LOC`."""
    words: list[str] = []
    words_before, breaks = [], set()
    for token in doc:
        words_before.append(len(words))
        if not token.text.isspace():
            words.append(" ".join(token.text.split()))
        elif SEPARATOR in token.text:
            breaks.add(len(words))
    words_before.append(len(words))
    moved = (Entity(words_before[s], words_before[e], label) for s, e, label in all_entities(doc))
    left = dict.fromkeys(entity for entity in moved if entity.start < entity.end)
    breaks -= {0, *(word for start, end, _ in left for word in range(start + 1, end))}
    layers: list[list[str]] = []
    while left or not layers:
        layer = outermost(left)
        layers.append(entities_to_tags(layer, len(words), "IOB2"))
        for entity in layer:
            del left[entity]
    lines = ["-DOCSTART-\tO", ""]
    for number, (word, *tags) in enumerate(zip(words, *layers, strict=True)):
        while len(tags) > 1 and tags[-1] == OUTSIDE:
            tags.pop()
        lines += [""] * (number in breaks) + [f"{word}\t{'|'.join(tags)}"]
    return "\n".join(lines) + "\n\n"


def _article(document: Document, doc: Doc) -> str:
    return f"<article>{captioned(document.name, doc.text, in_characters(doc))}</article>\n"


FORMATS = {
    "jsonl": Format(_json_line),
    "csv": Format(_csv_rows, ",".join(["document", *_COLUMNS]) + "\r\n"),
    "conll": Format(_conll),
    "html": Format(_article, page_start("Entities"), PAGE_END),
}
