"""Lines as rows of cells: which separator a file has, and where its header is."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from ..sources import MAX_LINE, Source

# What headers call the columns, in letters alone and best first.
TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "char", "character", "text", "sentence")
TAG_NAMES = (
    *("ner", "nertag", "nertags", "nerlabel", "nerlabels", "ne", "netag", "namedentity"),
    *("bio", "iob", "biotag", "biotags", "iobtag", "iobtags", "entitytag", "entitylabel"),
    *("label", "labels", "tag", "tags", "entity", "entities", "ents", "spans", "wordlabels"),
)
SEPARATORS = ("\t", ",", ";", " ", "|")
_TITLE_LINES = 30
_SAMPLE_LINES = 1000
_QUOTED = re.compile(r'"([^"]|"")+"')
# A quoted text that goes on in the next line.
_UNFINISHED = re.compile(r'(?:^|\t)"(?:[^"\t]|"")++$')
_SPACES = re.compile("[ \t]+")

csv.field_size_limit(MAX_LINE)


@dataclass(frozen=True)
class Dialect:
    """`header` is the number of the header's line, or 0; `names` are its cells in plain letters."""

    separator: str
    quoted: bool
    header: int = 0
    names: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, lines: Sequence[str], separator: str, is_header: Callable[[Sequence[str]], bool]
    ) -> "Dialect":
        # Column files have a bare " as a token, where a spreadsheet quotes it.
        cells = (cell for line in lines for cell in _UNFINISHED.sub("", line).split("\t"))
        # "" is an empty cell in the one, and a token in the other.
        verdicts = (bool(_QUOTED.fullmatch(c)) for c in cells if c[:1] == '"' and c != '""')
        quoted = set(verdicts) == {True} if separator == "\t" else separator != " "
        dialect = cls(separator, quoted)
        for number, line in enumerate(lines[:_TITLE_LINES], 1):
            names = tuple(plain_name(cell) for row in dialect.sample([line]) for cell in row)
            # A sentence can hold the words "text" and "label" too.
            fits = separator != " " or len(names) < 8 and not line.startswith("# ")
            if fits and is_header(names):
                return cls(separator, quoted, number, names)
        return dialect

    def sample(self, lines: Sequence[str]) -> list[list[str]]:
        """The rows of the first lines of a file, which may end inside a cell."""
        body = lines[self.header :]
        ended = (f"{line}\n" for line in body)
        return list(self._csv(ended, strict=False) if self.quoted else self._split(body))

    def rows(self, source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header with the number of its line."""
        number = self.header + 1
        if not self.quoted:
            lines = islice(source.lines(encoding), self.header, None)
            yield from enumerate(self._split(lines), number)
            return
        # Line breaks inside a cell stay as they are, since offsets count them.
        blocks = (io.StringIO(block, newline="") for block in source.blocks(encoding, newline=""))
        reader = self._csv(islice(chain.from_iterable(blocks), self.header, None), strict=True)
        try:
            for row in reader:
                yield number, row
                number = self.header + reader.line_num + 1
        except csv.Error as error:
            raise source.error(number, f"a quotation mark is out of place ({error})") from None

    def filled_rows(
        self, source: Source, encoding: str, needed: int
    ) -> Iterator[tuple[int, list[str]]]:
        """Rows as wide as the header, but for empty ones and repeats of it. Each must have at
        least the `needed` cells."""
        width = len(self.names)
        for number, row in self.rows(source, encoding):
            if not "".join(row).strip() or tuple(map(plain_name, row)) == self.names:
                continue
            if len(row) < needed or "".join(row[width:]).strip():
                raise source.error(number, f"{len(row)} columns where the header has {width}")
            yield number, (row + [""] * width)[:width]

    def _csv(self, lines: Iterable[str], strict: bool) -> Any:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def _split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if self.separator == "\t":
            return (line.split("\t") for line in lines)
        return (
            _SPACES.split(line) if "  " in line or "\t" in line else line.split(" ")
            for line in lines
        )


def sample_lines(source: Source, encoding: str) -> list[str]:
    return list(islice(source.lines(encoding), _SAMPLE_LINES))


def names_tokens_and(tag_columns: Iterable[str]) -> Callable[[Sequence[str]], bool]:
    """The test for a header that names tokens, and tags by a usual name or one of these."""
    tag_names = {*TAG_NAMES, *map(plain_name, tag_columns)} - {""}
    return lambda names: not tag_names.isdisjoint(names) and not set(names).isdisjoint(TOKEN_NAMES)


def plain_name(cell: str) -> str:
    """`NER tags` and `ner_tags` alike give `nertags`."""
    return re.sub(r"[\W\d_]", "", cell.lower())


def find_column(names: Sequence[str], wanted: Iterable[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)
