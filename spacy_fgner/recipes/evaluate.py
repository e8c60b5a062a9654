"""The report of a pipeline on a corpus, or of one file against another."""

from collections.abc import Iterable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from spacy.language import Language

from ..corpora.docs import to_example
from ..corpora.read import read_records, require_lang
from ..corpora.record import Record
from ..errors import InputError
from ..progress import counted
from ..scoring.examples import pair_docs
from ..scoring.files import pair_records
from ..scoring.pair import Pair
from ..scoring.report import Report
from .zones import in_zones


class Trial(NamedTuple):
    """A pipeline's F1, in points, and its speed."""

    name: str
    f1: float
    words_per_second: float

    def __str__(self) -> str:
        return f"{self.name:<26} F1 {self.f1:6.2f} {self.words_per_second:9,.0f} words a second"


def try_pipeline(name: str, nlp: Language, records: Iterable[Record], origin: Path) -> Trial:
    scores = _evaluate(nlp, records, origin).scores()
    return Trial(name, 100 * scores["ents_f"], scores["speed"])


def evaluate_pipeline(nlp: Language, data: Path, **reading: Any) -> Report:
    """The pipeline gets the Docs that `spacy evaluate` gives it. `reading` is for the reader."""
    require_lang(data, nlp.lang, **reading)
    return _evaluate(nlp, read_records(data, lang=nlp.lang, **reading), data)


def _evaluate(nlp: Language, records: Iterable[Record], origin: Path) -> Report:
    words, seconds = 0, 0.0

    def predict(records: list[Record]) -> list[Pair]:
        nonlocal words, seconds
        examples = [to_example(record, nlp) for record in records]
        started = perf_counter()
        docs = list(nlp.pipe(example.predicted for example in examples))
        seconds += perf_counter() - started
        words += sum(len(record.words) for record in records)
        return [pair_docs(eg.reference, doc) for eg, doc in zip(examples, docs, strict=True)]

    pairs = in_zones(nlp, records, predict, lambda record: sum(map(len, record.words)))
    report = Report(counted(pairs, "Scoring"))
    _require_gold(report, origin)
    report.words_per_second = words / seconds
    return report


def score_files(gold: Path, predicted: Path, **reading: Any) -> Report:
    records = read_records(gold, **reading), read_records(predicted, **reading)
    report = Report(counted(pair_records(*records, name=str(predicted)), "Scoring"))
    _require_gold(report, gold)
    return report


def _require_gold(report: Report, data: Path) -> None:
    if not report.tally.gold:
        raise InputError(f"{data}: holds no entities to score against")
