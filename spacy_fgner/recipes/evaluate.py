"""The report of a pipeline on a corpus, or of one file against another."""

from pathlib import Path
from time import perf_counter
from typing import Any

from spacy.language import Language

from ..corpora.docs import to_example
from ..corpora.read import read_records, recorded_lang
from ..corpora.record import Record
from ..errors import InputError
from ..scoring.examples import pair_docs
from ..scoring.files import pair_records
from ..scoring.pair import Pair
from ..scoring.report import Report
from .zones import in_zones


def evaluate_pipeline(nlp: Language, data: Path, **reading: Any) -> Report:
    """The pipeline gets the Docs that `spacy evaluate` gives it. `reading` is for the reader."""
    lang = recorded_lang(data, **reading)
    if lang not in (None, nlp.lang):
        raise InputError(f"{data}: is in '{lang}', but the pipeline is in '{nlp.lang}'")
    words, seconds = 0, 0.0

    def predict(records: list[Record]) -> list[Pair]:
        nonlocal words, seconds
        examples = [to_example(record, nlp) for record in records]
        started = perf_counter()
        docs = list(nlp.pipe(example.predicted for example in examples))
        seconds += perf_counter() - started
        words += sum(len(record.words) for record in records)
        return [pair_docs(eg.reference, doc) for eg, doc in zip(examples, docs, strict=True)]

    records = read_records(data, lang=nlp.lang, **reading)
    report = Report(in_zones(nlp, records, predict, lambda record: sum(map(len, record.words))))
    _require_gold(report, data)
    report.words_per_second = words / seconds
    return report


def score_files(gold: Path, predicted: Path, **reading: Any) -> Report:
    records = read_records(gold, **reading), read_records(predicted, **reading)
    report = Report(pair_records(*records, name=str(predicted)))
    _require_gold(report, gold)
    return report


def _require_gold(report: Report, data: Path) -> None:
    if not report.tally.gold:
        raise InputError(f"{data}: holds no entities to score against")
