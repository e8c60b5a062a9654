"""Tagging a stream of documents, and writing the results as they come."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..corpora.docs import to_example
from ..corpora.write import SHARD_TOKENS, Shards, whole_docbin
from ..output import whole
from .tag_input import Document
from .tag_output import FORMATS, table_row
from .zones import BATCH_CHARACTERS, in_zones


def tagged(nlp: Language, documents: Iterable[Document], form: str) -> Iterator[Any]:
    """Each tagged batch, as the writer of that format takes it."""

    def work(batch: list[Document]) -> list[Any]:
        contents = (document.content for document in batch)
        docs = (c if isinstance(c, str) else to_example(c, nlp).predicted for c in contents)
        pairs = zip(batch, nlp.pipe(docs), strict=True)
        if form == "docbin":
            return [_packed(pairs)]
        if form == "parquet":
            return [[table_row(*pair) for pair in pairs]]
        return ["".join(FORMATS[form].render(*pair) for pair in pairs)]

    # An urgent document fills its batch.
    return in_zones(nlp, documents, work, lambda d: BATCH_CHARACTERS if d.urgent else d.characters)


def write_tagged(batches: Iterable[Any], form: str, path: Path | None) -> None:
    """Text goes to standard output where `path` is None."""
    if path is None:
        _write_text(batches, form, sys.stdout.buffer)
    elif form == "docbin":
        _write_docbin(batches, path)
    elif form == "parquet":
        from .tag_parquet import write_parquet

        with whole(path) as draft:
            write_parquet(batches, draft)
    else:
        with whole(path) as draft, draft.open("wb") as file:
            _write_text(batches, form, file)


def _write_text(batches: Iterable[str], form: str, file: IO[bytes]) -> None:
    file.write(FORMATS[form].start.encode())
    for text in batches:
        # Not left in a buffer, since the next document may wait for this answer.
        file.write(text.encode())
        file.flush()
    file.write(FORMATS[form].end.encode())
    file.flush()


def _write_docbin(batches: Iterable[DocBin], path: Path) -> None:
    """One file or, since a DocBin is held in memory whole, a folder of shards."""
    with whole_docbin(path) as draft:
        files, shard, tokens = Shards(draft), _packed([]), 0
        for batch in batches:
            if tokens >= SHARD_TOKENS:
                files.add(shard.to_bytes())
                shard, tokens = _packed([]), 0
            shard.merge(batch)
            tokens += sum(map(len, batch.tokens))
        files.close(shard.to_bytes())


def _packed(pairs: Iterable[tuple[Document, Doc]]) -> DocBin:
    packed = DocBin(store_user_data=True)
    for document, doc in pairs:
        doc.user_data["id"] = document.name
        packed.add(doc)
    return packed
