"""The documents that `fgner tag` is given."""

import csv
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from ..corpora.formats.objects import JSON_START, json_values
from ..corpora.read import read_records
from ..corpora.record import Record
from ..corpora.sources import Source, open_sources
from ..errors import InputError
from .tag_stream import Stream

TEXT_NAMES = ("text", "sentence", "content")
_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_CORPUS_SUFFIXES = {".spacy", ".conll", ".iob", ".iob2", ".bio"}
_TITLE_LINES = 30
# The separator of a table with one column, whose commas are text.
_NO_SEPARATOR = "\x1f"
# spaCy's tokenizer takes quadratic time over a run of punctuation.
MAX_PUNCTUATION = 10_000
_TOO_MUCH_PUNCTUATION = re.compile(rf"(?<![^\w\s])[^\w\s]{{{MAX_PUNCTUATION + 1}}}")

# The line that a document starts on, its fields, and its text or tokens.
Rows = Iterator[tuple[int, dict[str, Any], str | Record]]


@dataclass(slots=True)
class Document:
    """`name` is its id or else its line. `urgent` says that its sender may wait for the answer."""

    name: str
    fields: dict[str, Any]
    content: str | Record
    urgent: bool = False

    @property
    def characters(self) -> int:
        return len(self.content if isinstance(self.content, str) else " ".join(self.content.words))


@dataclass(frozen=True)
class Reader:
    """`form` is recognised when None. `field` is the key or column that holds the text."""

    lang: str
    max_length: int
    form: str | None = None
    field: str | None = None
    encoding: str = "utf-8"

    def documents(self, path: Path | None) -> Iterator[Document]:
        """From a file, a folder or an archive; from standard input when `path` is None."""
        if path is None:
            yield from self._read(Stream("standard input", lambda: sys.stdin.buffer))
        elif path.is_fifo():
            with path.open("rb") as pipe:
                yield from self._read(Stream(str(path), lambda: pipe))
        else:
            with open_sources(path) as sources:
                if any(_SUFFIXES.get(source.suffix) == "parquet" for source in sources):
                    # Spark and others leave files such as _SUCCESS and _metadata beside theirs.
                    sources = [s for s in sources if s.suffix or s.plain_name.name[0] != "_"]
                corpus = any(source.suffix in _CORPUS_SUFFIXES for source in sources)
                if self.form == "corpus" or self.form is None and corpus:
                    yield from self._corpus(path)
                else:
                    for source in sources:
                        yield from self._read(source, one_of_many=len(sources) > 1)

    def _corpus(self, path: Path) -> Iterator[Document]:
        for number, record in enumerate(read_records(path, lang=self.lang, encoding=self.encoding)):
            fields = {} if record.id is None else {"id": record.id}
            yield Document(record.id or str(number + 1), fields, record)

    def _read(self, source: Source, one_of_many: bool = False) -> Iterator[Document]:
        form = self.form or _SUFFIXES.get(source.suffix)
        if form != "parquet":
            if isinstance(source, Stream):
                first = source.peek(self.encoding)
            else:
                first = next(filter(str.strip, source.lines(self.encoding)), "")
            if not first:
                return
            form = form or self._guess(first.strip())
        for line, fields, content in self._rows(source, form):
            name = str(line)
            if one_of_many:
                name, fields = f"{source.name}:{line}", {"file": source.name, **fields}
            name = next((str(fields[key]) for key in ("id", "ID", "Id") if key in fields), name)
            document = Document(name, fields, content, getattr(source, "drained", False))
            if cause := self._refusal(document):
                raise source.error(line, cause)
            yield document

    def _guess(self, first_line: str) -> str:
        if JSON_START.match(first_line) or first_line in ("[", "{", "[{"):
            return "jsonl"
        # In prose a space follows a comma.
        names = re.split(r"[,;\t](?! )", first_line.replace('"', ""))
        return "csv" if len(names) > 1 and self._text_key(names) else "lines"

    def _refusal(self, document: Document) -> str | None:
        if document.characters > self.max_length:
            return f"the text is longer than {self.max_length:,} characters; cut it into parts"
        if isinstance(document.content, str) and _TOO_MUCH_PUNCTUATION.search(document.content):
            return f"more than {MAX_PUNCTUATION:,} punctuation marks in a row"
        return None

    def _rows(self, source: Source, form: str) -> Rows:
        if form == "jsonl":
            return self._objects(source, json_values(source, self.encoding))
        if form == "parquet":
            from .tag_parquet import parquet_rows

            return self._objects(source, enumerate(parquet_rows(source), 1))
        if form == "csv":
            return self._table(source)
        if form == "corpus":
            raise InputError(f"{source.name}: a corpus cannot be read from a pipe; name its file")
        if self.field:
            raise InputError(f"{source.name}: is read as plain text; --field needs --input-format")
        return self._text(source, form)

    def _text(self, source: Source, form: str) -> Rows:
        if form == "whole":
            yield 1, {}, "".join(source.blocks(self.encoding, newline=""))
            return
        lines = enumerate(source.lines(self.encoding), 1)
        if form == "lines":
            yield from ((number, {"line": number}, line) for number, line in lines if line.strip())
            return
        for filled, run in groupby(lines, key=lambda numbered: bool(numbered[1].strip())):
            if filled:
                numbers, texts = zip(*run, strict=True)
                yield numbers[0], {"line": numbers[0]}, "\n".join(texts)

    def _objects(self, source: Source, values: Iterable[tuple[int, Any]]) -> Rows:
        for line, fields in values:
            if not isinstance(fields, dict):
                raise source.error(line, "not a JSON object")
            key, tokens = self._text_key(fields), fields.get("tokens")
            if key is not None and isinstance(fields[key], str):
                yield line, fields, fields[key]
            elif key is None and not self.field and _is_words(tokens):
                yield line, fields, Record(fields["tokens"])
            else:
                raise source.error(
                    line, f"no string under {self._wanted}; name the key with --field"
                )

    def _table(self, source: Source) -> Rows:
        lines = (f"{line}\n" for line in source.lines(self.encoding))
        above, header, separator = self._header(source, lines)
        rows = csv.reader(chain([header], lines), delimiter=separator, strict=True)
        number = above + 1
        try:
            names = [name.strip() or f"column {at}" for at, name in enumerate(next(rows), 1)]
            key = self._text_key(names)
            if key is None or len(set(names)) < len(names):
                raise source.error(number, "two columns have the same name")
            number += 1
            for row in rows:
                if "".join(row).strip():
                    if len(row) <= names.index(key) or "".join(row[len(names) :]).strip():
                        cause = f"{len(row)} columns where the header has {len(names)}"
                        raise source.error(number, cause)
                    fields = dict(zip(names, row + [""] * len(names), strict=False))
                    yield number, fields, fields[key]
                number = above + rows.line_num + 1
        except csv.Error as error:
            raise source.error(number, f"a quotation mark is out of place ({error})") from None

    def _header(self, source: Source, lines: Iterator[str]) -> tuple[int, str, str]:
        """The number of lines above the header, the header, and its separator."""
        for above, line in enumerate(islice(lines, _TITLE_LINES)):
            splits = {s: next(csv.reader([line], delimiter=s)) for s in _NO_SEPARATOR + ",;\t|"}
            fitting = [s for s, names in splits.items() if self._text_key(names) is not None]
            if fitting:
                return above, line, max(fitting, key=lambda separator: len(splits[separator]))
        raise source.error(1, f"no column is called {self._wanted}; name it with --field")

    def _text_key(self, names: Iterable[str]) -> str | None:
        by_spelling = {name.strip().casefold(): name for name in names}
        wanted = [self.field.casefold()] if self.field else TEXT_NAMES
        return next((by_spelling[name] for name in wanted if name in by_spelling), None)

    @property
    def _wanted(self) -> str:
        return repr(self.field or TEXT_NAMES[0])


def _is_words(tokens: Any) -> bool:
    return isinstance(tokens, list) and all(isinstance(word, str) and word for word in tokens)
