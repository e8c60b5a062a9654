"""The default index: a folder that Tantivy searches inside this process."""

import json
import shutil
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tantivy
from tantivy import Occur, Query

from ..errors import InputError
from ..output import whole
from .backend import (
    FORMAT_VERSION,
    KEY_FIELDS,
    TEXT_FIELDS,
    Passage,
    Search,
    Term,
    check_format,
    keys,
    texts,
)
from .entry import Entry
from .terms import ANALYZER, spaced

MANIFEST = "fgner-index.json"
_WRITER_BYTES = 250_000_000


class EmbeddedIndex:
    """`origin` is an index folder, or the contents of its files by name."""

    def __init__(self, origin: Path | Mapping[str, bytes]) -> None:
        self.origin = origin
        # Tantivy writes a lock beside the files that it opens, so it gets a folder of its own.
        # It maps them all into memory at once, and the maps outlive that folder.
        with TemporaryDirectory(prefix="fgner-", ignore_cleanup_errors=True) as scratch:
            if isinstance(origin, Path):
                for file in verified_files(origin):
                    _link(file.resolve(), Path(scratch, file.name))
            else:
                for name, content in origin.items():
                    Path(scratch, Path(name).name).write_bytes(content)
                verified_files(Path(scratch), "the pipeline")
            try:
                index = tantivy.Index.open(scratch)
                index.config_reader("manual")
            except ValueError as error:
                cause = str(error).partition("\n")[0]
                raise InputError(f"Tantivy cannot open the index ({cause}); index again") from error
            self._schema, self._searcher = index.schema, index.searcher()
        self.size = self._searcher.num_docs

    def __reduce__(self) -> tuple[Any, ...]:
        return EmbeddedIndex, (self.origin,)

    def frequencies(self, field: str, values: Collection[str]) -> dict[str, int]:
        frequency = self._searcher.doc_freq
        return {value: count for value in values if (count := frequency(field, value))}

    def search(self, searches: Sequence[Search]) -> list[list[Passage]]:
        return [self._hits(search) for search in searches]

    def _hits(self, search: Search) -> list[Passage]:
        clauses = [(Occur.Should, self._query(term)) for term in search.terms]
        for key, bonus in search.bonuses:
            clauses.append(
                (Occur.Should, Query.const_score_query(self._query(("own", key)), bonus))
            )
        if search.name is not None:
            clauses.append((Occur.Must, self._query(("names", search.name))))
        # Without a count of all hits, Tantivy can skip those that cannot reach the top.
        hits = self._searcher.search(Query.boolean_query(clauses), search.limit, count=False).hits
        stored = (self._searcher.doc(address)["passage"][0] for _, address in hits)
        return [Passage(*bytes(passage).decode().split("\n", 1)) for passage in stored]

    def _query(self, term: Term) -> Query:
        return Query.term_query(self._schema, *term, index_option="freq")


def is_index(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def write_folder(entries: Iterable[Entry], folder: Path) -> None:
    if folder.exists() and not _replaceable(folder):
        raise InputError(f"{folder}: exists and is not just an index; choose another folder")
    with whole(folder) as draft:
        draft.mkdir()
        try:
            _write(entries, draft)
        except InputError:
            raise
        # Tantivy's one kind of error, also for a full disk.
        except ValueError as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{folder}: not written; is the disk full? ({cause:.300})") from error
        for bookkeeping in draft.glob(".*"):
            bookkeeping.unlink()
        checksums = {file.name: _checksum(file) for file in sorted(draft.iterdir())}
        (draft / MANIFEST).write_text(json.dumps({"format": FORMAT_VERSION, "crc32": checksums}))


def verified_files(folder: Path, origin: object = None) -> list[Path]:
    """Tantivy trusts its files, and a damaged one could end the process."""
    origin = origin or folder
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format"]
        checksums = {Path(name).name: crc for name, crc in dict(manifest["crc32"]).items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{origin}: {MANIFEST} is missing or damaged; index again") from error
    check_format(version, origin)
    for name, checksum in checksums.items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise InputError(f"{origin}: {name} is missing or damaged; index again")
    return [folder / name for name in [*checksums, MANIFEST]]


def _write(entries: Iterable[Entry], folder: Path) -> None:
    builder = tantivy.SchemaBuilder().add_bytes_field("passage", stored=True)
    for field in KEY_FIELDS:
        builder.add_text_field(field, tokenizer_name="raw", index_option="freq")
    for field in TEXT_FIELDS:
        builder.add_text_field(field, tokenizer_name="fgner", index_option="freq")
    index = tantivy.Index(builder.build(), str(folder))
    index.config_reader("manual")
    index.register_tokenizer("fgner", ANALYZER)
    # One thread keeps the entries in order, and with that the order of equal hits.
    writer = index.writer(_WRITER_BYTES, num_threads=1)
    try:
        for entry in entries:
            document = tantivy.Document()
            document.add_bytes("passage", f"{entry.title}\n{entry.definition}".encode())
            for field, values in keys(entry).items():
                for value in values:
                    document.add_text(field, value)
            for field, text in texts(entry).items():
                document.add_text(field, spaced(text))
            writer.add_document(document)
        writer.commit()
    finally:
        writer.wait_merging_threads()


def _replaceable(folder: Path) -> bool:
    """An empty folder, or one that holds an index, even a damaged one, and nothing else."""
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir()}
    others = names - {MANIFEST, "meta.json"}
    # Tantivy names the files of a segment by its id: 32 hexadecimal digits.
    segments = {path.name for path in folder.glob("[0-9a-f]" * 32 + ".*")}
    return not names or MANIFEST in names and others <= segments


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _link(file: Path, link: Path) -> None:
    try:
        link.symlink_to(file)
    except OSError:
        # Windows lets few users make links.
        shutil.copyfile(file, link)
