"""Writes wheels: a zip of files with their metadata and a record of their hashes."""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from ..output import whole

_WHEEL = b"Wheel-Version: 1.0\nGenerator: spacy-fgner\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(
    folder: Path,
    name: str,
    version: str,
    files: Mapping[str, Path | bytes],
    *,
    metadata: str,
    entry_points: str,
) -> Path:
    """`files` maps each path in the wheel to its content, or to the file that has it."""
    info = f"{name}-{version}.dist-info"
    contents = {
        **files,
        f"{info}/METADATA": metadata.encode(),
        f"{info}/entry_points.txt": entry_points.encode(),
        f"{info}/WHEEL": _WHEEL,
    }
    target = folder / f"{name}-{version}-py3-none-any.whl"
    record = [f"{info}/RECORD,,\n"]
    # Stored, not deflated: weights shrink little, and slowly.
    with whole(target) as draft, ZipFile(draft, "w") as wheel:
        for path, source in contents.items():
            content = source.read_bytes() if isinstance(source, Path) else source
            digest = urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f'"{path}",sha256={digest},{len(content)}\n')
            wheel.writestr(_entry(path), content)
        wheel.writestr(_entry(f"{info}/RECORD"), "".join(record))
    return target


def files_in(folder: Path, prefix: str) -> dict[str, Path]:
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.relative_to(folder).parts
    }


def _entry(path: str) -> ZipInfo:
    entry = ZipInfo(path)
    entry.external_attr = 0o100644 << 16
    return entry
