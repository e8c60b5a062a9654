"""Outputs that appear whole or not at all.

A writer works in a hidden folder beside its target, since a rename is only atomic within one file
system. It holds that folder's lock, which the system releases however the process ends.
"""

import ctypes
import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import InputError

_PREFIX = ".fgner-draft-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def whole(target: Path) -> Iterator[Path]:
    """Yield a fresh path to write a file or a folder at; on success it replaces `target`."""
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"{target}: is a device or a pipe; name a file")
    place = target.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(place.parent)
    with _naming_a_full_disk(target), ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=place.parent))
        stack.callback(_clear, scratch)
        # Where the file system has no locks, nobody can take this one to clear the folder either.
        with suppress(OSError):
            stack.enter_context(_lock(scratch))
        draft = scratch / "new" / place.name
        draft.parent.mkdir()
        yield draft
        if place.exists() and place.is_dir() == draft.is_dir():
            shutil.copymode(place, draft)
        if draft.is_dir() and place.is_dir():
            if _exchange(draft, place):
                return
            (scratch / "old").mkdir()
            place.rename(scratch / "old" / place.name)
        draft.replace(place)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    rename = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
    if not rename:
        return False
    return rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0


def _lock(scratch: Path) -> Any:
    from filelock import FileLock

    return FileLock(scratch / "lock", timeout=0)


def _clear_abandoned(folder: Path) -> None:
    for scratch in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # Its writer takes the lock first, and then makes `new`.
            if not scratch.is_symlink() and (scratch / "new").exists():
                with _lock(scratch):
                    _clear(scratch)


def _clear(scratch: Path) -> None:
    """An earlier output that was moved aside for a draft that never took its place goes back."""
    for earlier in scratch.glob("old/*"):
        place = scratch.with_name(earlier.name)
        if (scratch / "new" / earlier.name).exists() and not place.exists():
            earlier.rename(place)
    shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _naming_a_full_disk(target: Path) -> Iterator[None]:
    """Python's error names no file, and libraries written in Rust raise kinds of their own."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        for code in _NO_ROOM:
            if os.strerror(code) in str(error):
                raise OSError(code, os.strerror(code), str(target)) from error
        raise
