"""A summary as tables: of text for people, and of plain numbers for CSV."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from ..scoring.tables import Table
from .plan import describe
from .summary import SCORES, Summary, deviation

_COLUMNS = {"ents_p": "precision", "ents_r": "recall", "ents_f": "f1", "ents_macro_f": "macro_f1"}


def tables(summary: Summary) -> dict[str, Table]:
    """Tables by title, each with its header row first. Those with nothing to say are left out."""
    made = {
        "Scores": _scores(summary),
        "Wins and ranks": _standings(summary),
        "Settings on dev": _settings(summary),
        "Missing runs": [["Run", "Cause"], *([r.title, why] for r, why in summary.lacking())],
    }
    return {title: _without_empty_columns(table) for title, table in made.items() if table[1:]}


def notes(summary: Summary) -> list[str]:
    spec, compared = summary.study.spec, len(summary.comparable())
    results = [result for outcome in summary.outcomes for result in outcome.results.values()]
    machines = sorted({f"{result['device']} (threads: {result['threads']})" for result in results})
    lines = [
        f"Scores are in percent: the mean over seeds ± the sample's standard deviation. "
        f"Settings are chosen by mean {spec.metric} F1 on dev."
    ]
    if any(row.split == "dev" for row in summary.rows):
        lines.append("Dev also picked each run's checkpoint, so dev scores are optimistic.")
    if compared < len(summary.by_corpus()):
        lines.append(f"Models are compared on the corpora that all of them finished: {compared}.")
    if machines:
        lines.append(f"Speeds are of tagging dev once after training, on {', '.join(machines)}.")
    if packages := sorted({" ".join(pair) for own in results for pair in own["versions"].items()}):
        lines.append(f"Made with {', '.join(packages)}.")
    if spec.published:
        source, differs = spec.published.source, spec.published.differs
        lines.append(f"Published F1 is that of {source}, and not measured here. {differs}".strip())
    return lines


def score_records(summary: Summary) -> Iterator[dict[str, Any]]:
    for row in summary.rows:
        record = {key: getattr(row, key) for key in ("corpus", "model", "split", "settings")}
        record["seeds"] = " ".join(map(str, row.seeds))
        for key, column in _COLUMNS.items():
            record |= {column: fmean(row.scores[key]), f"{column}_sd": deviation(row.scores[key])}
        yield record | {
            "published_f1": row.published,
            "train_seconds": row.train_seconds,
            "words_per_second": row.words_per_second,
        }


def run_records(summary: Summary) -> Iterator[dict[str, Any]]:
    """Every finished run. Test shows for the chosen ones alone, whatever the store holds."""
    store = summary.study.store
    for outcome in summary.outcomes:
        for setting in outcome.cell.settings:
            for run in (run for run in setting.runs if run.key in outcome.results):
                result, chosen = outcome.results[run.key], setting is outcome.chosen
                test = store.test_scores(run.key, run.test_hash) if chosen else None
                yield {
                    "corpus": outcome.cell.corpus,
                    "model": outcome.cell.model,
                    "settings": describe(setting.values),
                    "seed": run.seed,
                    "chosen": chosen,
                    **{
                        f"{split}_{column}": scores and 100 * scores[key]
                        for split, scores in (("dev", result["dev"]), ("test", test))
                        for key, column in _COLUMNS.items()
                    },
                    **{key: result[key] for key in ("train_seconds", "words_per_second", "device")},
                    "folder": str(store.folder(run.key)),
                }


def _scores(summary: Summary) -> Table:
    header = ["Corpus", "Model", "Split", *SCORES.values(), "Published", "Seeds"]
    return [[*header, "Training s", "Words/s"]] + [
        [
            row.corpus,
            row.model,
            row.split,
            *map(_mean, row.scores.values()),
            "" if row.published is None else f"{row.published:.2f}",
            " ".join(map(str, row.seeds)),
            f"{row.train_seconds:,.0f}",
            f"{row.words_per_second:,.0f}",
        ]
        for row in summary.rows
    ]


def _standings(summary: Summary) -> Table:
    standings = summary.standings() if len(summary.models) > 1 else []
    return [["Model", "Wins", "Mean rank", f"Mean {summary.f1_name}"]] + [
        [own.model, str(own.wins), f"{own.rank:.2f}", f"{own.f1:.2f}"] for own in standings
    ]


def _settings(summary: Summary) -> Table:
    table = [["Corpus", "Model", "Settings", summary.f1_name, "Chosen"]]
    key = summary.study.spec.score_key
    for outcome in summary.outcomes:
        cell, results = outcome.cell, outcome.results
        for setting in cell.settings:
            if setting.values and all(run.key in results for run in setting.runs):
                f1 = _mean([100 * results[run.key]["dev"][key] for run in setting.runs])
                chosen = "yes" if setting is outcome.chosen else ""
                table.append([cell.corpus, cell.model, describe(setting.values), f1, chosen])
    return table


def _mean(values: Sequence[float]) -> str:
    spread = deviation(values)
    return f"{fmean(values):.2f}" + ("" if spread is None else f" ± {spread:.2f}")


def _without_empty_columns(table: Table) -> Table:
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*columns, strict=True)]
