import json
import re

import numpy as np
import pytest
from helpers import toy_corpus
from scipy.stats import rankdata

from spacy_fgner.study.plan import plan_cells
from spacy_fgner.study.spec import read_spec
from spacy_fgner.study.store import RESULT, Store, scores_name, write_result

MODELS = ["plain", "=1+1", "<b>$a_{|$"]


def fill(project, finished, dev, test):
    """Store made-up scores, indexed by corpus, model, setting and seed. NaN is a missing run."""
    store = Store(project.store)
    real = json.loads(next(iter(finished.results().values())))
    cells = plan_cells(read_spec(project.file), store, [], [])
    runs = [run for cell in cells for run in cell.runs]
    for run, *figures in zip(runs, dev.ravel(), test.ravel(), strict=True):
        on_dev, on_test = (
            {"ents_p": f / 2, "ents_r": f / 4, "ents_f": f, "ents_macro_f": 1 - f} for f in figures
        )
        if not np.isnan(figures[0]):
            write_result(store.folder(run.key) / RESULT, real | {"dev": on_dev})
            write_result(store.folder(run.key) / scores_name(run.test_hash), {"test": on_test})


@pytest.mark.parametrize("metric", ["micro", "macro"])
def test_the_report_against_numpy_and_scipy(project, finished, metric):
    toy = project.spec["corpora"][0]
    trains = [toy_corpus(project.folder / f"{number}.txt", 1, number) for number in range(4)]
    project.spec |= {
        "corpora": [toy | {"name": f"c{n}", "train": str(path)} for n, path in enumerate(trains)],
        "models": {m: {"config": "crf", "overrides": {"vars.c2": n}} for n, m in enumerate(MODELS)},
        "grid": {"vars.c1": [1, 2]},
        "seeds": [0, 1, 2],
        "metric": metric,
        "published": {"source": "Ada <2020>", "f1": {"c1": {"plain": 12.5}}},
    }
    project.command()
    rng = np.random.default_rng(0)
    dev, test = rng.random((2, 4, 3, 2, 3))
    test[0, 1], dev[0, 1] = test[0, 0], dev[0, 0]
    dev[3, 2, :, 0] = np.nan
    fill(project, finished, dev, test)
    project.study("--report-only")

    dev, test = (dev, test) if metric == "micro" else (1 - dev, 1 - test)
    best = dev.mean(-1).argmax(-1)
    chosen = 100 * np.take_along_axis(test, best[..., None, None], 2)[:, :, 0]
    rows, column = project.table("scores"), {"micro": "f1", "macro": "macro_f1"}[metric]
    for name, expected in ((column, chosen.mean(-1)), (f"{column}_sd", chosen.std(-1, ddof=1))):
        assert [float(row[name]) for row in rows] == pytest.approx(expected.ravel()[:-1], abs=1e-4)
    assert [row["published_f1"] for row in rows] == [""] * 3 + ["12.5"] + [""] * 7
    assert sum(bool(row["test_f1"]) for row in project.table("runs")) == 11 * 3

    page, markdown = ((project.folder / f"report/report.{x}").read_text() for x in ("html", "md"))
    means = chosen.mean(-1)[:3]
    wins, ranks = (means == means.max(1)[:, None]).sum(0), rankdata(-means, axis=1).mean(0)
    for name, *figures in zip(["plain", "=1+1", "$"], wins, ranks, means.mean(0), strict=True):
        assert "{}<td>{}<td>{:.2f}<td>{:.2f}\n".format(name, *figures) in page
    assert page.count("not run") == 2 and page.count("data:image/png") == 3

    assert rows[1]["model"] == "'=1+1" and "<b>" not in page and "<2020>" not in page
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.M):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1
    for picture in re.findall(r"\]\((.*)\)", markdown):
        assert (project.folder / "report" / picture).read_bytes().startswith(b"\x89PNG")
