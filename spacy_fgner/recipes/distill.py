"""Trains a student on a corpus and on text that a teacher has labelled."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config

from ..corpora.docs import to_record
from ..corpora.read import read_records, require_lang
from ..corpora.record import Record
from ..corpora.write import write_records
from ..errors import InputError
from ..progress import counted
from ..runtime.load import load_pipeline
from .configs import find_config
from .evaluate import Trial, try_pipeline
from .saving import check_output, save_pipeline
from .train import train_into
from .unlabelled import most_like, read_texts
from .zones import in_zones

# The corpus is repeated until it has this many words for each of the teacher's, within a limit.
_CORPUS_SHARE, _MOST_REPEATS = 0.2, 10


def distill(
    teacher: str,
    train: Path,
    dev: Path,
    texts: Sequence[Path],
    output: Path,
    *,
    config: str,
    words: int,
    overrides: dict[str, Any],
    encoding: str = "utf-8",
) -> list[Trial]:
    """Write the student, and return how the teacher and the student do on `dev`."""
    check_output(output, "distill", teacher)
    nlp, config_path = load_pipeline(teacher), find_config(config)
    known = load_config(config_path, interpolate=False)
    for section, key in (dotted.split(".") for dotted in overrides):
        if key not in known.get(section, ()):
            raise InputError(f"{config_path}: has no {section}.{key} to set")
    lang = nlp.lang
    for path in (train, dev):
        require_lang(path, lang)

    def corpus() -> Iterator[Record]:
        return read_records(train, lang=lang)

    trials = [try_pipeline("teacher", nlp, read_records(dev, lang=lang), dev)]
    labelled = list(_label(nlp, most_like(corpus(), lambda: read_texts(texts, encoding), words)))
    _require_same_types(labelled, corpus(), train)
    sizes = [sum(len(record.words) for record in records) for records in (labelled, corpus())]
    repeats = min(max(round(_CORPUS_SHARE * sizes[0] / sizes[1]), 1), _MOST_REPEATS)
    print(f"The teacher labelled {sizes[0]:,} words. Copies of the corpus added: {repeats}.")
    with tempfile.TemporaryDirectory() as folder:
        mixed = Path(folder, "train.spacy")
        write_records(chain(labelled, *(corpus() for _ in range(repeats))), mixed, lang)
        places = {"paths.train": str(mixed), "paths.dev": str(dev), "nlp.lang": lang}
        del nlp, labelled
        train_into(Path(folder), config_path, overrides | places)
        student = load_pipeline(Path(folder, "model-best"))
    save_pipeline(student, output, "distill")
    return [*trials, try_pipeline("student", student, read_records(dev, lang=lang), dev)]


def _label(nlp: Language, texts: list[str]) -> Iterator[Record]:
    def label(batch: list[str]) -> list[Record]:
        return [to_record(doc) for doc in nlp.pipe(batch)]

    return in_zones(nlp, counted(texts, "Labelling", "texts"), label, len)


def _require_same_types(labelled: list[Record], corpus: Iterator[Record], train: Path) -> None:
    """Otherwise each half of the student's data would deny the other's entities."""
    theirs, ours = ({e.label for x in side for e in x.entities} for side in (labelled, corpus))
    if extra := sorted(theirs - ours):
        raise InputError(f"{train}: lacks types that the teacher gives: {', '.join(extra)}")
