"""What a run reads: its corpus, the other files that its config names, and the libraries."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from spacy.util import is_package

from ..corpora.build import SPLITS, Shaping, sha256
from ..corpora.catalogue import catalogue, look_up
from ..corpora.convert import Converter
from ..corpora.fetch import search_roots
from ..corpora.formats.standoff import brat_partner
from ..corpora.language import checked_lang
from ..corpora.read import recorded_lang
from ..errors import InputError
from ..knowledge.connection import is_server
from ..recipes.template import template_root
from .spec import CorpusEntry
from .store import Store

# Training takes these for our choice of encoder, also beside a folder of that name.
_NAMED_ENCODERS = ("auto", "small")
_PACKAGES = ("spacy-fgner", "spacy", "thinc", "spacy-transformers", "transformers", "torch")
# Settings outside [paths] whose value may be a local folder.
_PLACES = {"encoder", "name", "source", "index", "vectors", "start"}


@dataclass(frozen=True)
class Corpus:
    name: str
    lang: str | None
    train: Path
    dev: Path
    test: Path | None


def by_name(entries: list[CorpusEntry]) -> dict[str, CorpusEntry]:
    """A family, such as ewnertc, stands for all its corpora."""
    named: dict[str, CorpusEntry] = {}
    for entry in entries:
        members = [entry]
        if entry.corpus and not _is_folder(entry):
            found = look_up(entry.corpus)
            own_name = len(found) == 1 and entry.name != entry.corpus
            members = [
                entry.model_copy(
                    update={"name": entry.name if own_name else one.name, "corpus": one.name}
                )
                for one in found
            ]
        for member in members:
            if named.setdefault(member.name, member) is not member:
                raise InputError(f"two corpora are named '{member.name}'")
    return named


def prepare_corpora(entries: list[CorpusEntry], store: Store, dev_only: bool) -> list[Corpus]:
    """Catalogued ones are converted into the store, apart from the user's own conversions."""
    wanted: dict[tuple[int, int | None, str], list[CorpusEntry]] = {}
    for entry in entries:
        if entry.corpus and not _is_folder(entry):
            wanted.setdefault((entry.limit, entry.top_types, entry.dump), []).append(entry)
    folders: dict[str, Path] = {}
    project = Path() if Path("corpus", "sample").is_dir() else template_root()
    roots = search_roots(Path("assets"))
    for (limit, top_types, dump), group in wanted.items():
        output = store.root / "corpora" / text_digest([limit, top_types, dump])[:8]
        converter = Converter(project, output, roots, Shaping(limit=limit), top_types)
        with store.lock("corpora"), redirect_stdout(sys.stderr):
            converter.convert([catalogue()[entry.corpus] for entry in group], dump)
        folders |= {entry.name: output / entry.corpus for entry in group}
    return [_corpus(e, folders.get(e.name, Path(e.corpus)), dev_only) for e in entries]


def _is_folder(entry: CorpusEntry) -> bool:
    found = "/" in entry.corpus or Path(entry.corpus, "train.spacy").exists()
    if found and (entry.limit or entry.dump or entry.top_types is not None):
        raise InputError(f"{entry.name}: limit, top_types and dump are for catalogued corpora")
    return found


def _corpus(entry: CorpusEntry, folder: Path, dev_only: bool) -> Corpus:
    given = {split: getattr(entry, split) or folder / f"{split}.spacy" for split in SPLITS}
    paths = {split: path.expanduser().absolute() for split, path in given.items()}
    if dev_only or not (entry.test or entry.corpus and paths["test"].exists()):
        del paths["test"]
    for split, path in paths.items():
        if not path.exists():
            raise InputError(f"{entry.name}: its {split} split, {given[split]}, does not exist")
    lang = checked_lang(entry.lang) if entry.lang else recorded_lang(paths["train"])
    return Corpus(entry.name, lang, paths["train"], paths["dev"], paths.get("test"))


def named_inputs(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Path]]:
    """The files and folders that a config names, by their dotted keys."""
    for key, value in config.items():
        if isinstance(value, dict):
            yield from named_inputs(value, f"{prefix}{key}.")
        elif isinstance(value, str) and value and "${" not in value and not is_server(value):
            path = Path(value).expanduser()
            is_place = key in _PLACES and value not in _NAMED_ENCODERS or re.search(r"\w/", value)
            if (prefix == "paths." or is_place) and path.exists():
                yield f"{prefix}{key}", path.absolute()
            elif prefix == "paths." and not is_package(value):
                raise InputError(f"paths.{key}: {value} does not exist")


def files_of(path: Path) -> dict[str, Path]:
    """The files of an input, by their names in the folder that holds it."""
    if path.is_dir():
        below = (file for child in sorted(path.iterdir()) for file in files_of(child).values())
        files = [file for file in below if not file.relative_to(path).parts[0].startswith(".git")]
    else:
        files = [path, *filter(None, [brat_partner(path)])]
    return {file.relative_to(path.parent).as_posix(): file for file in files}


def digest(path: Path) -> str:
    """Of the content alone, so that an input may be moved, renamed or touched."""
    stats = ((name, file, file.stat()) for name, file in files_of(path).items())
    hashes = [
        (name.partition("/")[2], _sha256(file, stat.st_size, stat.st_ctime_ns))
        for name, file, stat in stats
    ]
    return hashes[0][1] if path.is_file() and len(hashes) == 1 else text_digest(hashes)


@cache
def _sha256(file: Path, *stamp: int) -> str:
    return sha256(file)


def text_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@cache
def versions(*more: str) -> dict[str, str]:
    """Without a build's tag, as in 2.13.0+cpu: a driver need not have its workers' hardware."""
    return {name: metadata.version(name).partition("+")[0] for name in (*_PACKAGES, *more)}
