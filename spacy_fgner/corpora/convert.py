"""From a catalogued name, or from a user's own files, to a converted corpus."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from .build import SPLITS, Build, Shaping, Stream, read_manifest, sha256
from .catalogue import Entry, File
from .ewnertc import Dump, cut_domains, find_dump
from .fetch import DownloadFailed, download, files_under, find_files
from .formats.standoff import brat_partner
from .labels import LabelMap
from .merge import common_lang
from .read import read_records
from .sources import data_files, is_data

_SPLIT_WORDS = {
    "train": ("train", "training", "trainset"),
    "dev": ("dev", "devel", "development", "devset", "val", "valid", "validation", "testa"),
    "test": ("test", "testing", "testset", "testb"),
}


@dataclass(frozen=True)
class Converter:
    """Writes catalogued corpora into `output`, unless they are there already.

    roots: where files are looked for. Downloads go to the first.
    top_types, group: None takes the catalogue's.
    """

    project: Path
    output: Path
    roots: Sequence[Path]
    shaping: Shaping = Shaping()
    top_types: int | None = None
    group: int | None = None
    encoding: str | None = None
    downloads: bool = True

    def convert(self, entries: Sequence[Entry], dump: str = "") -> None:
        for entry in entries:
            if not entry.domain:
                self.convert_files(entry, self._gather(entry))
        if domains := [entry for entry in entries if entry.domain]:
            found = find_dump(self.roots, dump)
            if found is None:
                raise InputError(f"{domains[0].name}: {how_to_get(domains[0], self.roots[0])}")
            self.convert_domains(domains, found)

    def convert_domains(self, entries: Sequence[Entry], dump: Dump) -> None:
        origin = {"dump": dump.title, "sha256": sha256(dump.file)}
        builds = {str(entry.domain): self._build(entry, origin) for entry in entries}
        if due := {domain: build for domain, build in builds.items() if _is_due(build)}:
            cut_domains(dump, due, self.encoding or "utf-8")
            print(_credit(entries[0]))

    def convert_files(self, entry: Entry, found: Mapping[str, tuple[File, Path]]) -> None:
        checksums = {split: sha256(path) for split, (_, path) in found.items()}
        earlier = read_manifest(self.output / entry.name).get("recipe", {})
        # An encoding that the user named for these very files still holds.
        encoding = self.encoding or (
            earlier.get("encoding") if earlier.get("sha256") == checksums else None
        )
        group = entry.group if self.group is None else self.group
        build = self._build(entry, {"sha256": checksums, "encoding": encoding, "group": group})
        if _is_due(build):
            streams = {}
            for split, (file, path) in found.items():
                usual = file.known_copy_encoding if checksums[split] == file.known_copy else "utf-8"
                streams[split] = _stream(
                    path, lang=entry.lang, encoding=encoding or usual, group=group
                )
            build.run(streams)
            print(_credit(entry))

    def _gather(self, entry: Entry) -> dict[str, tuple[File, Path]]:
        if entry.bundled:
            paths = {file: self.project / file.path for file in entry.files}
            if not all(path.is_file() for path in paths.values()):
                raise InputError(
                    f"{entry.name}: is part of the project; `fgner new DIR` writes one"
                )
            return {file.split: (file, path) for file, path in paths.items()}
        found = find_files(entry, files_under(self.roots))
        local = bool(found)
        for file in entry.files:
            if file.split not in found and file.url and self.downloads:
                try:
                    found[file.split] = (file, download(file, self.roots[0]))
                except DownloadFailed as error:
                    if not local:
                        raise
                    print(f"{error}. Going on without it.")
        if not found:
            raise InputError(f"{entry.name}: {how_to_get(entry, self.roots[0])}")
        return {split: found[split] for split in SPLITS if split in found}

    def _build(self, entry: Entry, origin: Mapping[str, Any]) -> Build:
        labels = self.shaping.labels
        renamed = {old: labels.names.get(new, new) for old, new in entry.labels.items()}
        others = {old: new for old, new in labels.names.items() if old not in entry.labels.values()}
        shaping = replace(
            self.shaping,
            top_types=entry.top_types if self.top_types is None else self.top_types,
            labels=LabelMap(renamed | others, labels.only),
        )
        origin = {"name": entry.name, **origin}
        return Build(self.output / entry.name, entry.lang, shaping, origin, published=True)


def how_to_get(entry: Entry, assets: Path) -> str:
    if entry.domain:
        return f"download EWNERTC from {entry.address} and put it, zipped or not, in {assets}"
    first = {file.split: str(assets / file.path) for file in reversed(entry.files)}
    places = ", ".join(reversed(first.values()))
    return f"get it from {entry.address} ({entry.licence}) and save it as {places}"


def convert_own(
    path: Path, target: Path, shaping: Shaping, default_lang: str | None = None, **options: Any
) -> None:
    """One file, or a folder. Where no file is named train, dev or test, all is split by seed."""
    if path.resolve().is_relative_to(target.resolve()) or target.resolve().is_relative_to(
        path.resolve()
    ):
        raise InputError(f"{target}: the output and the input {path} must lie apart")
    paths = _split_paths(path)
    every = [path for split in paths.values() for path in split]
    lang = options.get("lang") or common_lang(every, **options) or default_lang
    checksums = {
        split: [sha256(f) for path in paths[split] for f in _inputs(path)] for split in paths
    }
    build = Build(target, lang, shaping, {"sha256": checksums, "options": options})
    if _is_due(build):
        build.run({split: _stream(*paths[split], **options | {"lang": lang}) for split in paths})


def _split_paths(path: Path) -> dict[str, list[Path]]:
    children = (
        sorted(child for child in path.iterdir() if is_data(child.name)) if path.is_dir() else []
    )
    # A brat text is read with its .ann file.
    children = [c for c in children if c.suffix.lower() != ".txt" or not brat_partner(c)]
    paths: dict[str, list[Path]] = {split: [] for split in SPLITS}
    unnamed: list[Path] = []
    for child in children:
        words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", child.name).lower()))
        splits = [split for split in SPLITS if words.intersection(_SPLIT_WORDS[split])]
        (paths[splits[0]] if len(splits) == 1 else unnamed).append(child)
    if not any(paths.values()):
        return {"train": [path]}
    if not paths["train"]:
        raise InputError(f"{path}: has a dev or a test file, but none with 'train' in its name")
    for split, found in paths.items():
        if len({child.suffix for child in found}) > 1:
            raise InputError(f"{path}: {' and '.join(c.name for c in found)} could each be {split}")
    if unnamed:
        print(f"Left out, as not named train, dev or test: {', '.join(map(str, unnamed))}")
    return {split: found for split, found in paths.items() if found}


def _inputs(path: Path) -> list[Path]:
    partner = brat_partner(path)
    return [path, partner] if partner else data_files(path)


def _stream(*paths: Path, **options: Any) -> Stream:
    return lambda summary: (
        r for path in paths for r in read_records(path, summary=summary, **options)
    )


def _is_due(build: Build) -> bool:
    if done := build.is_done():
        print(f"{build.target} is up to date")
    return not done


def _credit(entry: Entry) -> str:
    return f"  by {entry.credit}; licence: {entry.licence}"
