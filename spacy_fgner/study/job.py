"""One run's work: train, score dev and tag test. It knows nothing of the study or the store."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import torch
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config_from_str
from spacy.vocab import Vocab

from ..corpora.docs import to_doc, to_example
from ..corpora.read import read_records
from ..corpora.record import Record
from ..errors import InputError
from ..recipes.evaluate import evaluate_pipeline
from ..recipes.zones import in_zones
from ..runtime.device import pick_device
from ..runtime.load import load_pipeline
from ..scoring.examples import in_characters, pair_docs
from ..scoring.pair import Pair
from ..scoring.report import Report
from ..tags.entity import Entity
from .inputs import versions
from .plan import Run
from .store import CONFIG, RESULT, predictions_name, write_result


@dataclass(frozen=True)
class Job:
    """`trained` is a pipeline that makes training needless. `keep_as` names the weights' folder."""

    run: Run
    trained: Path | None
    keep_as: str | None


def do_job(job: Job, folder: Path) -> None:
    run, expected = job.run, job.run.facts["versions"]
    for name, version in versions(*expected).items():
        if version != expected[name]:
            raise InputError(f"this worker has {name} {version}, the study {expected[name]}")
    if job.trained:
        nlp = load_pipeline(job.trained)
    else:
        times = _train(run, folder)
        best = folder / "training" / "model-best"
        # Scores are of the pipeline as it was saved, which is what a user would load.
        nlp = load_pipeline(best)
        dev = evaluate_pipeline(nlp, run.inputs["paths.dev"]).scores()
        device = pick_device()
        measured = {
            **times,
            "words_per_second": dev.pop("speed"),
            "device": torch.cuda.get_device_name() if device.type == "cuda" else device.type,
            "threads": torch.get_num_threads(),
            "lang": nlp.lang,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        write_result(folder / RESULT, {"title": run.title, **run.facts, **measured, "dev": dev})
    if run.test and run.test_hash:
        with (folder / predictions_name(run.test_hash)).open("w", encoding="utf-8") as file:
            file.writelines(_predictions(nlp, run.test))
    if not job.trained:
        if job.keep_as:
            best.rename(folder / job.keep_as)
        shutil.rmtree(best.parent)


def score_predictions(predictions: Path, test: Path, lang: str) -> dict[str, Any]:
    """Kept apart from tagging, so that only chosen runs are scored and none is trained twice."""

    def pair(record: Record, line: str) -> Pair:
        gold = to_doc(record, vocab)
        found = {Entity(*entity): confidence for *entity, confidence in json.loads(line)}
        return Pair.of(gold.text, in_characters(gold), found, gold.user_data.get("annotated_types"))

    vocab = Vocab()
    with predictions.open(encoding="utf-8") as lines:
        both = zip(read_records(test, lang=lang), lines, strict=True)
        return Report(pair(record, line) for record, line in both).scores()


def _train(run: Run, folder: Path) -> dict[str, float]:
    places = {key: str(path) for key, path in run.inputs.items()}
    config = load_config_from_str(run.config, overrides=places)
    started, cpu_started = perf_counter(), process_time()
    nlp = init_nlp(config)
    nlp.config.to_disk(folder / CONFIG, interpolate=False)
    (folder / "training").mkdir()
    train(nlp, folder / "training", stdout=sys.stdout, stderr=sys.stderr)
    return {
        "train_seconds": perf_counter() - started,
        "train_cpu_seconds": process_time() - cpu_started,
    }


def _predictions(nlp: Language, test: Path) -> Iterator[str]:
    """A line a document: the start, end, type and confidence of each entity."""

    def predict(records: list[Record]) -> list[str]:
        examples = [to_example(record, nlp) for record in records]
        docs = nlp.pipe(example.predicted for example in examples)
        pairs = (pair_docs(eg.reference, doc) for eg, doc in zip(examples, docs, strict=True))
        return [
            json.dumps([_row(pair, e) for e in sorted(pair.predicted)]) + "\n" for pair in pairs
        ]

    records = read_records(test, lang=nlp.lang)
    return in_zones(nlp, records, predict, lambda record: sum(map(len, record.words)))


def _row(pair: Pair, entity: Entity) -> list[Any]:
    return [entity.start, entity.end, entity.label, pair.confidences.get(entity)]
