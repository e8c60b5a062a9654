"""Lines as rows of cells: which separator a file has, and where its header is."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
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
_QUOTED = re.compile(r'"([^"]|"")+"')
_SPACES = re.compile("[ \t]+")

csv.field_size_limit(MAX_LINE)


@dataclass(frozen=True)
class Dialect:
    """`header` is the number of the header's line, or 0; `names` are its cells in plain letters."""

    separator: str
    quoted: bool
    header: int = 0
    names: Sequence[str] = ()

    @classmethod
    def of(cls, lines: Sequence[str], separator: str, tag_columns: Sequence[str]) -> "Dialect":
        # Column files have a bare " as a token, where a spreadsheet quotes it.
        quotes = (cell for line in lines for cell in line.split("\t") if cell.startswith('"'))
        verdicts = {bool(_QUOTED.fullmatch(cell)) for cell in quotes}
        quoted = verdicts == {True} if separator == "\t" else separator != " "
        dialect = cls(separator, quoted)
        tag_names = {*TAG_NAMES, *map(plain_name, tag_columns)} - {""}
        for number, line in enumerate(lines[:_TITLE_LINES], 1):
            names = [plain_name(cell) for row in dialect.sample([line]) for cell in row]
            # A sentence can hold the words "text" and "label" too.
            fits = separator != " " or len(names) < 8 and not line.startswith("# ")
            if fits and tag_names.intersection(names) and set(names).intersection(TOKEN_NAMES):
                return cls(separator, quoted, number, names)
        return dialect

    def sample(self, lines: Sequence[str]) -> list[list[str]]:
        """The rows of the first lines of a file, which may end inside a cell."""
        body = lines[self.header :]
        return list(self._csv(body, strict=False) if self.quoted else self._split(body))

    def rows(self, source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header with the number of its line."""
        lines = islice(source.lines(encoding), self.header, None)
        number = self.header + 1
        if not self.quoted:
            yield from enumerate(self._split(lines), number)
            return
        reader = self._csv(lines, strict=True)
        try:
            for row in reader:
                yield number, row
                number = self.header + reader.line_num + 1
        except csv.Error as error:
            raise source.error(number, f"a quotation mark is out of place ({error})") from None

    def _csv(self, lines: Iterable[str], strict: bool) -> Any:
        ended = (f"{line}\n" for line in lines)
        return csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def _split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if self.separator == "\t":
            return (line.split("\t") for line in lines)
        return (
            _SPACES.split(line) if "  " in line or "\t" in line else line.split(" ")
            for line in lines
        )


def plain_name(cell: str) -> str:
    """`NER tags` and `ner_tags` alike give `nertags`."""
    return re.sub(r"[\W\d_]", "", cell.lower())


def find_column(names: Sequence[str], wanted: Iterable[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)
