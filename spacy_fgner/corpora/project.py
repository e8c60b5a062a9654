"""The corpus step of the spaCy project."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from .build import SPLITS, Shaping, is_replaceable
from .catalogue import Entry, catalogue, look_up
from .convert import Converter, convert_own, how_to_get
from .ewnertc import find_dump
from .fetch import files_under, find_files, search_roots
from .language import checked_lang

SAMPLE = "sample_music"
DUMP_FAMILY = "ewnertc"


def prepare(project: Path, *, corpus: str, domain: str, dump: str, lang: str | None) -> str:
    """Convert the chosen corpus and all in `assets/`. Give the chosen one's name in `corpus/`.

    corpus: "auto", a catalogued name, or the path of a file or folder.
    domain, dump: which part of EWNERTC, and which of its dumps ("" for the usual one).
    lang: the language of the user's own files; by default Chinese if they are, else English.
    """
    assets = project / "assets"
    converter = Converter(project, project / "corpus", search_roots(assets))
    (wanted,) = look_up(f"{DUMP_FAMILY}_{domain}")
    key = corpus.lower().replace("-", "_")
    if key == "auto":
        name = _convert_default(converter, wanted, dump)
    elif key in catalogue() or key == DUMP_FAMILY:
        entry = catalogue().get(key, wanted)
        converter.convert([entry], dump)
        name = entry.name
    else:
        name = _convert_own(project, corpus, lang)

    if key != "auto" and not name.startswith(f"{DUMP_FAMILY}_"):
        with _reported(wanted):
            if found := find_dump([assets], dump):
                converter.convert_domains([wanted], found)
    present = files_under([assets])
    for entry in catalogue().values():
        if entry.name != name and not entry.bundled:
            with _reported(entry):
                if files := find_files(entry, present):
                    converter.convert_files(entry, files)

    for split in SPLITS:
        if not (converter.output / name / f"{split}.spacy").exists():
            raise InputError(
                f"{name}: has no {split} file; {how_to_get(catalogue()[name], assets)}"
            )
    return name


def _convert_default(converter: Converter, wanted: Entry, dump: str) -> str:
    assets = converter.roots[0]
    if found := find_dump([assets], dump):
        converter.convert_domains([wanted], found)
        return wanted.name
    advice = how_to_get(wanted, assets)
    if not SAMPLE.endswith(f"_{wanted.domain}"):
        raise InputError(f"the domain '{wanted.domain}' needs the English dump: {advice}")
    converter.convert(look_up(SAMPLE))
    print(f"No English EWNERTC dump in {assets}, so the model learns from the bundled sample.")
    print(f"For fgner_{wanted.name}, {advice}, then run this again.")
    return SAMPLE


def _convert_own(project: Path, corpus: str, lang: str | None) -> str:
    path = project / Path(corpus).expanduser()
    if not corpus or not path.exists():
        raise InputError(
            f"'{corpus}' is no file, folder or catalogued corpus; `fgner corpus` lists those"
        )
    path = path.resolve()
    stem = (
        path.name
        if path.is_dir()
        else re.sub(r"(\.[A-Za-z]\w*)?(\.(gz|bz2|xz))?$", "", path.name, count=1)
    )
    letters = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", letters.lower())) or "own_corpus"
    taken = {word for entry in catalogue().values() for word in (entry.name, entry.family)}
    target = project / "corpus" / name
    # The model is named after this, and must not pass for one of a catalogued corpus.
    resembles = any(f"{name}_".startswith(f"{word}_") for word in taken)
    if resembles or not is_replaceable(target) or path.is_relative_to(target.resolve()):
        target = target.with_name(f"own_{name}")
    convert_own(
        path, target, Shaping(), default_lang="en", lang=checked_lang(lang) if lang else None
    )
    return target.name


@contextmanager
def _reported(entry: Entry) -> Iterator[None]:
    """A fault in a corpus that was not chosen does not stop the run."""
    try:
        yield
    except InputError as error:
        print(f"{entry.name} was not converted: {error}")
