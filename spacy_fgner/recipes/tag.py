"""Tagging a stream of documents, and writing the results as they come."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..corpora.docs import to_example
from ..corpora.write import SHARD_TOKENS
from ..errors import InputError
from ..output import whole
from .tag_input import Document
from .tag_output import FORMATS
from .zones import BATCH_CHARACTERS, in_zones

Result = TypeVar("Result")


def write_text(nlp: Language, documents: Iterable[Document], form: str, file: IO[bytes]) -> None:
    """`form` is one of `FORMATS`."""
    render, start, end = FORMATS[form]
    file.write(start.encode())
    for text in _tagged(nlp, documents, lambda pairs: "".join(render(*pair) for pair in pairs)):
        # Not left in a buffer, since the next document may wait for this answer.
        file.write(text.encode())
        file.flush()
    file.write(end.encode())
    file.flush()


def write_docbin(nlp: Language, documents: Iterable[Document], path: Path) -> None:
    """One file or, since a DocBin is held in memory whole, a folder of shards."""
    if path.suffix != ".spacy":
        raise InputError(f"{path}: the name of a DocBin must end in .spacy")
    if path.is_dir() and not all(file.match("shard-*.spacy") for file in path.iterdir()):
        raise InputError(f"{path}: is a folder with other files; choose another output")
    with whole(path) as draft:
        shards = draft.with_name("shards")
        shards.mkdir()
        for number, shard in enumerate(_shards(_tagged(nlp, documents, _packed))):
            shard.to_disk(last := shards / f"shard-{number:05}.spacy")
        (shards if number else last).rename(draft)
        if path.exists() and path.is_dir() != draft.is_dir():
            path.resolve().rename(draft.with_name("replaced"))


def _tagged(
    nlp: Language,
    documents: Iterable[Document],
    finish: Callable[[Iterable[tuple[Document, Doc]]], Result],
) -> Iterator[Result]:
    """What `finish` makes of each tagged batch."""

    def work(batch: list[Document]) -> list[Result]:
        contents = (document.content for document in batch)
        docs = (c if isinstance(c, str) else to_example(c, nlp).predicted for c in contents)
        return [finish(zip(batch, nlp.pipe(docs), strict=True))]

    # An urgent document fills its batch.
    return in_zones(nlp, documents, work, lambda d: BATCH_CHARACTERS if d.urgent else d.characters)


def _packed(pairs: Iterable[tuple[Document, Doc]]) -> DocBin:
    packed = DocBin(store_user_data=True)
    for document, doc in pairs:
        doc.user_data["id"] = document.name
        packed.add(doc)
    return packed


def _shards(batches: Iterable[DocBin]) -> Iterator[DocBin]:
    shard, tokens = _packed([]), 0
    for batch in batches:
        if tokens >= SHARD_TOKENS:
            yield shard
            shard, tokens = _packed([]), 0
        shard.merge(batch)
        tokens += sum(map(len, batch.tokens))
    yield shard
