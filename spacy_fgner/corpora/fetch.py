"""Finding the files of a catalogued corpus on disk, and downloading those that may be passed on."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from functools import cache
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from ..errors import InputError
from ..output import whole
from .build import sha256
from .catalogue import Entry, File, catalogue
from .sources import data_files

_TIMEOUT_SECONDS = 60
_COMMON_STEMS = {"train", "dev", "devel", "test"}


def search_roots(assets: Path) -> list[Path]:
    extra = os.environ.get("FGNER_DATA")
    return [assets, Path(extra).expanduser()] if extra else [assets]


def files_under(roots: Sequence[Path]) -> list[Path]:
    return [file for root in roots if root.is_dir() for file in data_files(root)]


def find_files(entry: Entry, present: Sequence[Path]) -> dict[str, tuple[File, Path]]:
    """For each split, the first of its catalogued files that is among those `present`."""
    found: dict[str, tuple[File, Path]] = {}
    for file in entry.files:
        name = PurePosixPath(file.path).name
        for path in present:
            named = path.name in (name, f"{name}.gz")
            if named and file.split not in found and _is_copy(entry, file, path):
                found[file.split] = (file, path)
    return found


def download(file: File, assets: Path) -> Path:
    assert file.url is not None
    target = assets / file.path
    print(f"Downloading {file.url}")
    try:
        with whole(target) as draft:
            with urlopen(file.url, timeout=_TIMEOUT_SECONDS) as response, draft.open("wb") as out:
                shutil.copyfileobj(response, out)
                if out.tell() != int(response.headers.get("Content-Length", out.tell())):
                    raise HTTPException("the connection broke")
                # As a proxy sends when it wants a login.
                if response.headers.get_content_type() == "text/html":
                    raise HTTPException("the answer is a web page")
            if file.sha256 and sha256(draft) != file.sha256:
                raise InputError(f"{file.url}: its SHA-256 differs from the catalogue's")
    except (OSError, HTTPException) as error:
        raise DownloadFailed(
            f"{file.url}: cannot be downloaded ({error}); save it as {target}"
        ) from error
    return target


class DownloadFailed(InputError):
    pass


def _is_copy(entry: Entry, file: File, path: Path) -> bool:
    """Anybody's file may be called train.txt, so its place or its checksum must tell."""
    checksum, plain = sha256(path), path.as_posix().removesuffix(".gz")
    if checksum in (file.sha256, file.known_copy):
        return True
    name = PurePosixPath(file.path)
    placed = f"/{plain}".endswith((f"/{file.path}", f"/{entry.name}/{name.name}"))
    if placed and file.sha256:
        raise InputError(f"{path}: is not {entry.name}'s file (its SHA-256 differs); move it away")
    telling = _name_counts()[name.name] == 1 and name.stem not in _COMMON_STEMS
    return placed or telling and not file.sha256


@cache
def _name_counts() -> Counter[str]:
    paths = {file.path for entry in catalogue().values() for file in entry.files}
    return Counter(PurePosixPath(path).name for path in paths)
