"""A converted corpus: a folder with train.spacy, dev.spacy and test.spacy."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import InputError
from ..output import whole
from ..progress import counted
from .labels import CATCH_ALL, LabelMap, counting_types
from .record import Record
from .resize import parts
from .split import Census, TooFewDocuments, assign_splits
from .summary import Summary
from .write import Writer

SPLITS = ("train", "dev", "test")
# Marks a folder as ours, and says what it was made from.
MANIFEST = ".fgner.json"

# Each call reads the records anew, and notes its repairs in the summary.
Stream = Callable[[Summary], Iterator[Record]]


@dataclass(frozen=True)
class Shaping:
    """
    shares: of train, dev and test. A split that the corpus lacks is taken out of train.
    top_types: keep this many of the most frequent types, and call the rest `catch_all`.
    limit: use about this many sentences of train, before other splits are taken out of it.
    """

    seed: int = 0
    shares: tuple[float, ...] = (80, 10, 10)
    top_types: int = 0
    catch_all: str = CATCH_ALL
    limit: int = 0
    labels: LabelMap = field(default_factory=LabelMap)


@dataclass(frozen=True)
class Build:
    """One conversion. `origin` names all that the result depends on, beside the other fields.

    The types of a `published` corpus are taken as they are spelled.
    """

    target: Path
    lang: str | None
    shaping: Shaping
    origin: Mapping[str, Any]
    published: bool = False

    @property
    def recipe(self) -> Any:
        recipe = {"version": __version__, "lang": self.lang, **asdict(self.shaping), **self.origin}
        return json.loads(json.dumps(recipe))

    def is_done(self) -> bool:
        manifest = read_manifest(self.target)
        is_current = manifest.get("recipe") == self.recipe
        return is_current and manifest.get("sha256") == _checksums(self.target)

    def run(self, streams: Mapping[str, Stream]) -> None:
        """Write the folder, and print what it holds."""
        if not is_replaceable(self.target):
            raise InputError(
                f"{self.target}: is not an earlier conversion; move it or choose another"
            )
        read, notes = Summary(), list[str]()
        with whole(self.target) as draft:
            draft.mkdir()
            written = self._write(draft, streams, read, notes)
            splits = {split: summary.counts() for split, summary in written.items()}
            manifest = {"recipe": self.recipe, "splits": splits, "notes": notes}
            manifest["sha256"] = _checksums(draft)
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
        types = sum((summary.types for summary in written.values()), Counter[str]())
        print(f"Wrote {self.target}")
        lines = [f"{split}: {counts}" for split, counts in splits.items()]
        for line in [*lines, *notes, *read.details(types, self.lang)]:
            print(f"  {line}")

    def _write(
        self, folder: Path, streams: Mapping[str, Stream], read: Summary, notes: list[str]
    ) -> dict[str, Summary]:
        writers = {split: Writer(folder / f"{split}.spacy", self.lang) for split in SPLITS}
        for split, record in counted(self._placed(streams, read, notes), "Converting"):
            if split is None:
                read.repairs["documents beyond the limit left out"] += 1
            else:
                writers[split].add(record)
        filled = {split: writer for split, writer in writers.items() if writer.summary.documents}
        for writer in filled.values():
            writer.close()
        return {split: writer.summary for split, writer in filled.items()}

    def _placed(
        self, streams: Mapping[str, Stream], read: Summary, notes: list[str]
    ) -> Iterator[tuple[str | None, Record]]:
        """Every record, under its final types, with its split."""
        shaping, streams = self.shaping, dict(streams)
        given = dict(zip(SPLITS, shaping.shares, strict=True))
        shares = {
            split: given[split]
            for split in ("test", "dev")
            if split not in streams and given[split]
        }
        places, lumping = None, LabelMap()
        if "train" not in streams:
            notes.append("there is no training file, and none is made from dev or test")
        elif shares or shaping.limit or shaping.top_types:
            for split, share in reversed(shares.items()):
                part = f"{share / sum(shaping.shares):.0%} of the training data"
                notes.append(f"no {split} file: {split} is {part}, by seed {shaping.seed}")
            shares["train"] = sum(shaping.shares) - sum(shares.values())
            try:
                places, lumping = self._plan(streams["train"], shares, notes)
            except TooFewDocuments:
                notes.append("the documents are too few to split, so their sentences are split")
                streams["train"] = partial(_sentences, streams["train"])
                places, lumping = self._plan(streams["train"], shares, notes)
        seen: Counter[str] = Counter()
        for split, stream in streams.items():
            records = shaping.labels.apply(counting_types(stream(read), seen), read.repairs)
            records = lumping.apply(records, read.repairs)
            if split == "train" and places:
                yield from zip(places, records, strict=True)
            else:
                yield from zip(repeat(split), records)
        shaping.labels.check(seen)
        if not self.published:
            shaping.labels.require_one_spelling(seen)

    def _plan(
        self, train: Stream, shares: Mapping[str, float], notes: list[str]
    ) -> tuple[list[str | None], LabelMap]:
        shaping = self.shaping
        census = Census(shaping.labels.apply(counted(train(Summary()), "Reading"), Counter()))
        try:
            places = assign_splits(census, shares, shaping.seed, shaping.limit, notes)
        except TooFewDocuments as error:
            raise TooFewDocuments(f"{self.target.name}: {error}") from None
        if not 0 < shaping.top_types < len(census.types):
            return places, LabelMap()
        kept = f"the {shaping.top_types} most frequent of {len(census.types):,} types are kept"
        notes.append(f"{kept}, and the rest become {shaping.catch_all}")
        return places, LabelMap.keeping_top(census.types, shaping.top_types, shaping.catch_all)


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty for a folder that is not a converted corpus."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def is_replaceable(folder: Path) -> bool:
    """Whether nothing but an earlier conversion would be lost."""
    if not folder.is_dir():
        return not folder.exists()
    names = {path.name for path in folder.iterdir()} - {".DS_Store"}
    return not names or MANIFEST in names and names <= {MANIFEST, *(f"{s}.spacy" for s in SPLITS)}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksums(folder: Path) -> dict[str, str]:
    files = (file for file in folder.rglob("*.spacy") if file.is_file())
    return {file.relative_to(folder).as_posix(): sha256(file) for file in sorted(files)}


def _sentences(stream: Stream, summary: Summary) -> Iterator[Record]:
    for record in stream(summary):
        yield from parts(record, [*record.sentence_starts, len(record.words)])
