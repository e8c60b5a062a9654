"""One token a row: CoNLL files and their kin, and spreadsheets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...errors import InputError
from ...tags.entity import outer_first
from ..options import Options
from ..record import Record
from ..resize import join
from ..sources import Source
from ..summary import Summary
from .cells import TAG_NAMES, TOKEN_NAMES, plain_name
from .layout import DOCUMENT_MARK, Layout, trimmed
from .tags import Tags

_ID = re.compile(
    r"#\s*(?:newdoc id|sent_id|doc_id|document_id|id)\b[\s=:]*(\S+)|-DOCSTART- \((.+)\)"
)
_SECTION = re.compile(r"</?[A-Z]+>")


@dataclass(slots=True)
class _Document:
    """Stands in the stream of sentences where a document opens."""

    id: str | None


def read_columns(
    source: Source, layout: Layout, options: Options, summary: Summary
) -> Iterator[Record]:
    """Where nothing marks documents, each sentence is one."""
    reader = _Reader(source, layout, options, summary)
    document = _Document(None) if layout.has_documents else None
    sentences: list[Record] = []
    for item in reader.items():
        if isinstance(item, _Document):
            if document and sentences:
                yield join(sentences, document.id)
            document, sentences = item, []
        elif document:
            sentences.append(item)
        else:
            yield item
    if document and sentences:
        yield join(sentences, document.id)
    reader.tags.report(summary)
    if layout.width > 2:
        summary.forms.add(f"tags in column {' and '.join(str(at + 1) for at in layout.tags)}")


class _Reader:
    def __init__(self, source: Source, layout: Layout, options: Options, summary: Summary) -> None:
        self.source, self.layout, self.encoding = source, layout, options.encoding
        self.repairs = summary.repairs
        self.tags = Tags(layout.sample_tags, options.tag_names)
        self.rows: list[list[str]] = []
        self.sentences = 0
        self.id: str | None = None
        self.numbers: dict[int, str] = {}

    def items(self) -> Iterator[Record | _Document]:
        layout, tags, rows = self.layout, self.tags, self.rows
        width, token, tag = layout.width, layout.token, layout.tags[0]
        more_tags = layout.tags[1:]
        numbered = layout.sentence is not None or layout.document is not None
        for number, row in layout.dialect.rows(self.source, self.encoding):
            # Nearly every row is a plain token, and this is where the time goes.
            if (
                len(row) == width
                and tags[row[tag]]
                and row[token][:1] not in " #-"
                and row[token][-1] != " "
                and not numbered
                and (not more_tags or all(tags[row[column]] for column in more_tags))
            ):
                rows.append(row)
                continue
            try:
                yield from self._unusual(row)
            except InputError as error:
                raise self.source.error(number, error) from None
        yield from self._end_sentence()

    def _unusual(self, row: list[str]) -> Iterator[Record | _Document]:
        layout = self.layout
        line = " ".join(row).strip()
        if not line:
            if layout.sentence is None:
                yield from self._end_sentence()
            return
        cells = self._cells(row)
        if DOCUMENT_MARK.match(line) or "-DOCSTART-" in cells:
            yield from self._end_sentence()
            yield _Document(_find_id(line))
        elif (fault := self._fault(cells)) is None:
            yield from self._follow_numbers(cells)
            self.rows.append(cells)
        elif line.startswith("#") and not self.rows:
            self.id = _find_id(line) or self.id
        elif line.startswith("# ") and (name := _find_id(line)):
            yield from self._end_sentence()
            self.id = name
        elif _SECTION.fullmatch(line) and not self.rows:
            self.repairs["section marks, such as <BODY>, left out"] += 1
        elif self._is_header(cells):
            yield from self._end_sentence()
            self.repairs["header rows left out"] += 1
        else:
            raise InputError(fault)

    def _is_header(self, cells: list[str]) -> bool:
        """One that is repeated, or a first row that names only its tokens or only its tags."""
        layout, names = self.layout, list(map(plain_name, cells))
        if layout.dialect.header:
            return trimmed(names) == trimmed(list(layout.dialect.names))
        if self.rows or self.sentences or len(names) != layout.width:
            return False
        return names[layout.token] in TOKEN_NAMES or names[layout.tags[0]] in TAG_NAMES

    def _cells(self, row: list[str]) -> list[str]:
        layout = self.layout
        separator, width = layout.dialect.separator, layout.width
        cells = trimmed(row)
        if separator == " " and not cells[0]:
            # An indented row, or one whose token is a space.
            return cells[1:] if len(cells) > width else [" ", *cells[1:]]
        if separator == "\t" and len(cells) == 1 and len(cells[0].split()) == width:
            spaced = cells[0].split()
            if self._fault(spaced) is None and not self.tags.plain:
                self.repairs["rows with spaces in place of TABs"] += 1
                return spaced
        if separator == "," and layout.token == 0 and cells[:2] == ["", ""] and len(cells) > width:
            return [",", *cells[2:]]
        if layout.dialect.header:
            cells += [""] * (width - len(cells))
        if len(cells) == width <= len(row) and row[layout.token].isspace():
            cells[layout.token] = row[layout.token]
        return cells

    def _fault(self, cells: list[str]) -> str | None:
        """Why the row is no token."""
        layout = self.layout
        if len(cells) != layout.width:
            lack = "; a token or its tag is missing" if len(cells) < layout.width else ""
            return f"{len(cells)} columns where the other rows have {layout.width}{lack}"
        for column in layout.tags:
            tag = cells[column]
            # Any word passes for a type without a position, so a comment could.
            may_be_comment = self.tags.plain and cells[0] == "#" and not self.rows
            is_prose = layout.dialect.separator == " " or " " in tag
            if not self.tags[tag] or may_be_comment and is_prose and tag not in layout.sample_tags:
                return self.tags.refusal(tag)
        return None if cells[layout.token] else "a tag has no token"

    def _follow_numbers(self, cells: list[str]) -> Iterator[Record | _Document]:
        """A new number opens a document or a sentence. An empty cell continues the one above."""
        for column in (self.layout.document, self.layout.sentence):
            if column is not None and cells[column] not in ("", self.numbers.get(column)):
                yield from self._end_sentence()
                self.numbers[column] = self.id = cells[column]
                if column == self.layout.document:
                    yield _Document(cells[column])

    def _end_sentence(self) -> Iterator[Record]:
        if not self.rows:
            return
        columns = list(zip(*self.rows, strict=True))
        entities = [e for column in self.layout.tags for e in self.tags.entities(columns[column])]
        yield Record(list(columns[self.layout.token]), None, [0], outer_first(entities), self.id)
        self.rows.clear()
        self.sentences += 1
        self.id = None


def _find_id(line: str) -> str | None:
    match = _ID.match(line)
    return match[1] or match[2] if match else None
