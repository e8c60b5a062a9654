"""Entities marked in the text: `[Miles Davis](artist)`, and Boson's `{{artist:Miles Davis}}`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from ...errors import InputError
from ..options import Options
from ..passage import Passage
from ..separators import SEPARATOR
from ..sources import Source
from ..summary import Summary
from .cells import Dialect, find_column

INLINE_MARK = re.compile(r"(?<!\\)\]\([^\s()]+\)")
BOSON_MARK = re.compile(r"\{\{([^\s:{}]+):((?:(?!\{\{[^\s:{}]+:).)*?)\}\}")
_PIECE = re.compile(r"\\[\\\[\]()]|\]\([^\s()\[\]]+\)|\]\(|[\[\]]|[^\\\[\]]+|\\")
_TEXT_NAMES = ("text", "sentence")

Marks = list[tuple[int, int, str]]


def read_inline(source: Source, options: Options, summary: Summary) -> Iterator[Passage]:
    """One sentence a line, and an empty line between documents."""
    sentences: list[Passage] = []
    lines = enumerate(chain(source.lines(options.encoding), [""]), 1)
    for passage in _passages(source, lines, _parse_inline, summary):
        if passage.text:
            sentences.append(passage)
        elif sentences:
            yield _document(sentences)
            sentences = []


def read_boson(source: Source, options: Options, summary: Summary) -> Iterator[Passage]:
    """One document a line."""
    lines = enumerate(source.lines(options.encoding), 1)
    return (passage for passage in _passages(source, lines, _parse_boson, summary) if passage.text)


def find_marked_sheet(lines: Sequence[str]) -> Dialect | None:
    """The dialect of a spreadsheet whose column of texts has marks."""
    dialects = [
        Dialect.of(lines, separator, lambda names: find_column(names, _TEXT_NAMES) is not None)
        for separator in ",;\t"
    ]
    dialect = max(dialects, key=lambda dialect: len(dialect.names))
    return dialect if dialect.header and any(map(INLINE_MARK.search, lines)) else None


def read_marked_sheet(
    source: Source, dialect: Dialect, options: Options, summary: Summary
) -> Iterator[Passage]:
    """One document a row."""
    column = find_column(dialect.names, _TEXT_NAMES) or 0
    rows = dialect.filled_rows(source, options.encoding, column + 1)
    return _passages(source, ((line, row[column]) for line, row in rows), _parse_inline, summary)


def _passages(
    source: Source,
    lines: Iterable[tuple[int, str]],
    parse: Callable[[str], tuple[str, Marks]],
    summary: Summary,
) -> Iterator[Passage]:
    for number, line in lines:
        try:
            text, marks = parse(line.strip())
            passage = Passage(text)
            for mark in marks:
                passage.mark(*mark, summary.repairs)
        except InputError as error:
            raise source.error(number, error) from None
        yield passage


def _parse_inline(line: str) -> tuple[str, Marks]:
    pieces: list[str] = []
    marks, opened = [], []
    for piece in _PIECE.findall(line):
        if piece == "[":
            opened.append(len(pieces))
            piece = ""
        elif piece == "](" or piece.startswith("](") and "://" in piece:
            raise InputError(r"'](' is not followed by a type and ')'; for text, write '\]('")
        elif piece.startswith("]"):
            if not opened:
                raise InputError(rf"'{piece}' closes no '['; for text, write '\]'")
            first = opened.pop()
            if piece == "]":
                # Brackets without a type, as in [sic], are text.
                pieces[first] = "["
            else:
                marks.append((first, len(pieces), piece[2:-1]))
                piece = ""
        elif piece.startswith("\\"):
            piece = piece[-1]
        pieces.append(piece)
    if opened:
        raise InputError(r"a '[' is never closed; for text, write '\['")
    at = [0]
    for piece in pieces:
        at.append(at[-1] + len(piece))
    return "".join(pieces), [(at[i], at[j], label) for i, j, label in sorted(marks)]


def _parse_boson(line: str) -> tuple[str, Marks]:
    text, *parts = BOSON_MARK.split(line)
    marks = []
    for label, mention, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        marks.append((len(text), len(text) + len(mention), label))
        text += mention + after
    if re.search(r"\{\{[^\s:{}]+:", text):
        raise InputError("a '{{' is never closed")
    return text, marks


def _document(sentences: list[Passage]) -> Passage:
    starts, entities, offset = [], [], 0
    for sentence in sentences:
        shift = offset - (len(sentence.text) - len(sentence.text.lstrip()))
        starts.append(offset)
        entities += [
            e._replace(start=e.start + shift, end=e.end + shift) for e in sentence.entities
        ]
        offset += len(sentence.text.strip()) + len(SEPARATOR)
    text = SEPARATOR.join(sentence.text.strip() for sentence in sentences)
    return Passage(text, entities, sentence_starts=starts)
