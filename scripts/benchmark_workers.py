"""Throughput of a study and of tagging on a local Ray cluster, with one worker and with two."""

import os
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from itertools import cycle
from pathlib import Path
from time import perf_counter

import typer

from spacy_fgner.corpora.read import read_records
from spacy_fgner.recipes.tag_input import Reader
from spacy_fgner.runtime.cluster import LOCAL, Share, joined
from spacy_fgner.study.plan import plan_cells
from spacy_fgner.study.runner import Study
from spacy_fgner.study.spec import Spec
from spacy_fgner.study.store import Store
from spacy_fgner.training.reshape import sentences


def time_study(spec: Spec, folder: Path, share: Share, workers: int) -> float:
    from spacy_fgner.study.cluster import ray_workers

    store = Store(folder)
    study = Study("benchmark", spec, plan_cells(spec, store, [], []), store)
    started = perf_counter()
    with redirect_stdout(StringIO()):
        study.run(replace(ray_workers(study, share), at_once=workers))
    if study.failures:
        raise SystemExit(f"Runs failed: {study.failures}")
    return perf_counter() - started


def time_tagging(model: Path, text: Path, share: Share, workers: int) -> tuple[float, float]:
    """The seconds in all, and the documents a second once the workers have started."""
    from spacy_fgner.recipes.tag_ray import tagged_on_ray

    started = perf_counter()
    batches = tagged_on_ray(str(model), Reader("xx", 10**6, "lines"), text, "jsonl", share, workers)
    arrivals = [(perf_counter(), batch.count("\n")) for batch in batches]
    first, *later = arrivals[len(arrivals) // 4 :]
    return later[-1][0] - started, sum(count for _, count in later) / (later[-1][0] - first[0])


def main(train: Path, dev: Path, runs: int = 8, words: int = 1_500_000) -> None:
    """Each run trains the feature CRF on TRAIN. One of them then tags DEV's text, repeated."""
    os.environ["OMP_NUM_THREADS"] = "1"
    corpus = {"name": "given", "train": train, "dev": dev}
    spec = Spec(
        corpora=[corpus], models="crf", overrides={"vars.iterations": 20}, seeds=[*range(runs)]
    )
    with tempfile.TemporaryDirectory() as scratch, joined(LOCAL, 1, 0) as share:
        folder = Path(scratch)
        warm_up = spec.model_copy(update={"seeds": [0, 1], "keep": "all"})
        print(
            f"Two runs that start both workers: {time_study(warm_up, folder / '0', share, 2):.1f} s"
        )
        for workers in (1, 2):
            seconds = time_study(spec, folder / str(workers), share, workers)
            print(f"Study, workers {workers}: {60 * runs / seconds:.1f} runs a minute")

        lines, total = [], 0
        for sentence in cycle(own for record in read_records(dev) for own in sentences(record)):
            lines.append(" ".join(sentence.words))
            if (total := total + len(sentence.words)) >= words:
                break
        (text := folder / "text.txt").write_text("\n".join(lines), "utf-8")
        for workers in (1, 2):
            seconds, rate = time_tagging(next(folder.glob("0/runs/*/model")), text, share, workers)
            print(
                f"Tagging, workers {workers}: {rate * total / len(lines):,.0f} words a second "
                f"once started; {total:,} words in {seconds:.1f} s in all"
            )


if __name__ == "__main__":
    typer.run(main)
