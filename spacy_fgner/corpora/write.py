"""Records to a DocBin file or, when they are many, to a folder of DocBin shards."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..output import whole
from ..progress import counted
from .docbin import Shard
from .record import Record
from .summary import Summary

# spaCy reads a DocBin whole. One of this size takes about 100 MB to read.
SHARD_TOKENS = 1_000_000
# The count in a name shows when the last shards are lost. Earlier releases wrote none.
_SHARD_NAME = re.compile(r"shard-(\d{5})(?:-of-(\d{5}))?\.spacy")


class Shards:
    """Writes DocBins at a fresh `path`: a lone one as that file, and several in that folder."""

    def __init__(self, path: Path) -> None:
        self._path, self._written = path, 0

    def add(self, content: bytes) -> None:
        self._path.mkdir(exist_ok=True)
        (self._path / f"shard-{self._written:05}.spacy").write_bytes(content)
        self._written += 1

    def close(self, last: bytes) -> None:
        if self._written:
            self.add(last)
            for shard in list(self._path.iterdir()):
                shard.rename(shard.with_stem(f"{shard.stem}-of-{self._written:05}"))
        else:
            self._path.write_bytes(last)


class Writer:
    """Writes at a fresh `path`. Nothing is complete before `close`."""

    def __init__(self, path: Path, lang: str | None) -> None:
        self.summary = Summary(lang=lang)
        self._files, self._shard = Shards(path), Shard(lang)

    def add(self, record: Record) -> None:
        if len(self._shard) >= SHARD_TOKENS:
            self._files.add(self._shard.to_bytes())
            self._shard = Shard(self.summary.lang)
        self._shard.add(record)
        self.summary.add(record)

    def close(self) -> None:
        self._files.close(self._shard.to_bytes())


def require_all_shards(files: Iterable[str]) -> None:
    """Refuse a folder of shards, among those of `files`, that has lost one."""
    numbers: dict[Path, set[int]] = defaultdict(set)
    counts: dict[Path, int] = defaultdict(int)
    for file in map(Path, files):
        if match := _SHARD_NAME.fullmatch(file.name):
            numbers[file.parent].add(int(match[1]))
            counts[file.parent] = max(counts[file.parent], int(match[2] or 0), int(match[1]) + 1)
    for folder, count in counts.items():
        if lost := set(range(count)) - numbers[folder]:
            raise InputError(f"{folder}: shard-{min(lost):05} is missing; convert it again")


@contextmanager
def whole_docbin(path: Path) -> Iterator[Path]:
    """As `whole`, for an output that may be a file one time and a folder of shards the next."""
    if path.suffix != ".spacy":
        raise InputError(f"{path}: the name of a DocBin must end in .spacy")
    if path.is_dir() and not all(_SHARD_NAME.fullmatch(file.name) for file in path.iterdir()):
        raise InputError(f"{path}: is a folder with other files; choose another output")
    with whole(path) as draft:
        yield draft
        if path.exists() and path.is_dir() != draft.is_dir():
            # A rename cannot put a file in the place of a folder, or the other way round.
            path.resolve().rename(draft.with_name("replaced"))


def write_records(records: Iterable[Record], path: Path, lang: str | None = None) -> Summary:
    """Write whole or not at all, and count what was written."""
    with whole_docbin(path) as draft:
        writer = Writer(draft, lang)
        for record in counted(records, "Converting"):
            writer.add(record)
        writer.close()
    return writer.summary
