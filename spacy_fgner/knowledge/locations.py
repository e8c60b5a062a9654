"""Writes and opens an index, wherever a user says it is."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from .backend import Index
from .connection import is_server
from .embedded import EmbeddedIndex, is_index, verified_files, write_folder
from .server import ServerIndex, write_server
from .sources import read_entries

# The largest index that travels inside a pipeline.
MAX_PACKED_BYTES = 100_000_000
TIMEOUT = 60.0


def write_index(
    sources: Sequence[Path], target: str | Path, encoding: str = "utf-8", timeout: float = TIMEOUT
) -> Counter[str]:
    """`target` is a folder or a server's index. Returns the counts of `read_entries`."""
    counts: Counter[str] = Counter()
    entries = read_entries(sources, encoding, counts)
    for source in sources:
        if is_index(source):
            raise InputError(f"{source}: is an index; name the files that it was made from")
        if not is_server(target) and Path(target).resolve().is_relative_to(source.resolve()):
            raise InputError(f"{target}: lies in the source {source}; choose another folder")
    if is_server(target):
        write_server(entries, str(target), timeout)
    else:
        write_folder(entries, Path(target))
    return counts


def open_index(location: str | Path, timeout: float = TIMEOUT, *, pack: bool = False) -> Index:
    """A server's index, an index folder, or a small source, which is indexed now.

    With `pack`, a small folder is read into memory, from where `packed_files` gives it.
    """
    if is_server(location):
        return ServerIndex(str(location), timeout)
    path = Path(location).expanduser()
    # A folder that has lost its manifest is a damaged index, and no source.
    if is_index(path) or any(path.glob("*.fieldnorm")):
        return _in_memory(path) if pack and _is_small(path) else EmbeddedIndex(path.resolve())
    too_large = InputError(f"{path}: too large to index on the way; run `fgner index` on it")
    if not _is_small(path):
        raise too_large
    with TemporaryDirectory(prefix="fgner-") as scratch:
        folder = Path(scratch, "index")
        write_folder(read_entries([path]), folder)
        if not _is_small(folder):
            raise too_large
        return _in_memory(folder)


def absolute(location: str | Path) -> str:
    """The same place, named so that it is found from any working directory."""
    return str(location if is_server(location) else Path(location).expanduser().resolve())


def packed_files(index: Index | None) -> dict[str, bytes]:
    """The files of an index that is held in memory; none for any other."""
    origin = index.origin if isinstance(index, EmbeddedIndex) else None
    return origin if isinstance(origin, dict) else {}


def _in_memory(folder: Path) -> EmbeddedIndex:
    return EmbeddedIndex({file.name: file.read_bytes() for file in verified_files(folder)})


def _is_small(path: Path) -> bool:
    files = filter(Path.is_file, [path, *path.rglob("*")])
    return sum(file.stat().st_size for file in files) <= MAX_PACKED_BYTES
