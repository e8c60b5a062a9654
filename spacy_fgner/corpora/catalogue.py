"""The corpora that are known by name. The facts are in catalogue.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from ..errors import InputError


@dataclass(frozen=True)
class File:
    """See the top of catalogue.toml."""

    split: str
    path: str
    url: str | None = None
    sha256: str | None = None
    known_copy: str | None = None
    known_copy_encoding: str = "utf-8"


@dataclass(frozen=True)
class Entry:
    """See the top of catalogue.toml."""

    name: str
    family: str
    lang: str
    licence: str
    credit: str
    address: str
    files: tuple[File, ...] = ()
    bundled: bool = False
    domain: str | None = None
    top_types: int = 0
    group: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)


@cache
def catalogue() -> dict[str, Entry]:
    families = tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8"))
    entries = {}
    for family, shared in families.items():
        corpora = shared.pop("corpora", {})
        corpora |= {
            f"{family}_{domain}": {"domain": domain} for domain in shared.pop("domains", ())
        }
        download = shared.pop("download", None)
        for name, own in corpora.items():
            listed = own.pop("files", ())
            for file in listed if download else ():
                file.setdefault("url", f"{download}/{file['path'].partition('/')[2]}")
            entries[name] = Entry(
                name, family, files=tuple(File(**f) for f in listed), **shared | own
            )
    return entries


def look_up(name: str) -> list[Entry]:
    """The corpus of that name, or all of the family of that name."""
    entries, key = catalogue(), name.lower().replace("-", "_")
    found = [entries[key]] if key in entries else [e for e in entries.values() if e.family == key]
    if not found:
        close = get_close_matches(key, entries)
        hint = f"did you mean {' or '.join(close)}?" if close else "`fgner corpus` lists them"
        raise InputError(f"'{name}' is not a catalogued corpus; {hint}")
    return found
