"""The files behind a path, be it a folder or an archive, and their text."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from ..errors import InputError

# A JSON export may be one line.
MAX_LINE = 500_000_000
MAX_UNPACKED = 20_000_000_000
MAX_ARCHIVE_DEPTH = 3

_BLOCK = 2**18
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_TAR = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$", re.I)
_NOT_DATA = re.compile(
    r"\..*|__MACOSX|(readme|licen[cs]e|copying)(\.(txt|md|rst))?|.*\.conf|thumbs\.db|desktop\.ini",
    re.I,
)
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
# zipfile raises RuntimeError for a password or an unknown kind of compression.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    BadZipFile,
    tarfile.TarError,
)


@dataclass(frozen=True)
class Source:
    """One file, on disk or inside an archive."""

    name: str
    open_raw: Callable[[], IO[bytes]]

    @property
    def plain_name(self) -> PurePath:
        """The name without the suffix of its compression."""
        path = PurePath(self.name)
        return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        decompress = _DECOMPRESSORS.get(PurePath(self.name).suffix.lower())
        with _damage_reported(self.name), self.open_raw() as raw:
            yield decompress(raw) if decompress else raw

    def blocks(self, encoding: str, newline: str | None = None) -> Iterator[str]:
        """The text, in blocks of whole lines."""
        line, size = 1, 0
        with self.open() as raw:
            try:
                stream = io.TextIOWrapper(raw, encoding, "surrogateescape", newline)
                while block := stream.read(_BLOCK):
                    rest = stream.readline(MAX_LINE)
                    block = (block if size else block.removeprefix("\ufeff")) + rest
                    size += len(block)
                    _check_size(self.name, size)
                    if len(rest) == MAX_LINE:
                        cause = f"a line is longer than {MAX_LINE:,} characters"
                        raise self.error(line + block.count("\n"), cause)
                    if ("\0" in block or not block.isascii()) and (bad := _NOT_TEXT.search(block)):
                        line += block.count("\n", 0, bad.start())
                        raise UnicodeError
                    line += block.count("\n")
                    yield block
            except LookupError as error:
                raise InputError(f"--encoding: '{encoding}' is not an encoding") from error
            except UnicodeError as error:
                cause = f"not {encoding} text; name its encoding with --encoding (latin-1, utf-16)"
                raise self.error(line, cause) from error

    def lines(self, encoding: str) -> Iterator[str]:
        # Not splitlines(): it also breaks at characters that corpora have as tokens.
        return chain.from_iterable(b.removesuffix("\n").split("\n") for b in self.blocks(encoding))


@contextmanager
def open_sources(
    path: Path, wanted: Callable[[str], bool] = lambda name: True
) -> Iterator[list[Source]]:
    """Every data file at `path`, in order of name. Archives stay open until the block ends."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    with ExitStack() as stack:

        def unpacked(source: Source, depth: int) -> Iterator[Source]:
            if not wanted(source.name):
                return
            if not is_archive(source.name):
                yield source
                return
            if depth == MAX_ARCHIVE_DEPTH:
                raise InputError(f"{source.name}: archives are nested more than {depth} deep")
            members = _tar_members if _TAR.search(source.name) else _zip_members
            with _damage_reported(source.name):
                found = dict(members(source, stack))
            for name in sorted(filter(is_data, found)):
                yield from unpacked(Source(f"{source.name}/{name}", found[name]), depth + 1)

        files = [Source(str(file), partial(_open_binary, file)) for file in data_files(path)]
        yield [source for file in files for source in unpacked(file, 0)]


def data_files(path: Path) -> list[Path]:
    """`path` itself, or the files below it but for hidden ones, read-mes and licences."""
    if not path.is_dir():
        return [path]
    children = sorted(child for child in path.iterdir() if is_data(child.name))
    return [file for child in children for file in data_files(child)]


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip") or bool(_TAR.search(name))


def is_data(name: str) -> bool:
    return not any(map(_NOT_DATA.fullmatch, PurePath(name).parts))


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _zip_members(source: Source, stack: ExitStack) -> Iterator[tuple[str, Callable]]:
    archive = stack.enter_context(ZipFile(stack.enter_context(source.open_raw())))
    for member in archive.infolist():
        _check_size(source.name, member.file_size)
        if not member.is_dir():
            yield member.filename, partial(archive.open, member)


def _tar_members(source: Source, stack: ExitStack) -> Iterator[tuple[str, Callable]]:
    """A compressed tar can only be read forwards, so its members are copied out."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    size = 0
    with source.open_raw() as raw, tarfile.open(fileobj=raw, mode="r|*") as archive:
        for number, member in enumerate(archive):
            size += member.size
            _check_size(source.name, size)
            if member.isfile() and (content := archive.extractfile(member)):
                copy = folder / str(number)
                with copy.open("wb") as file:
                    shutil.copyfileobj(content, file)
                yield member.name, partial(_open_binary, copy)


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED:
        raise InputError(f"{name}: unpacks to more than {MAX_UNPACKED // 10**9} GB")


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{name}: cannot be read ({error})") from error
