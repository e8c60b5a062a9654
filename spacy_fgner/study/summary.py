"""A study's figures: means over seeds, ranks and wins. No run is made here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from .plan import Run, describe
from .results import Outcome
from .runner import Study

SCORES = {"ents_p": "P", "ents_r": "R", "ents_f": "F1", "ents_macro_f": "Macro F1"}


@dataclass(frozen=True)
class Row:
    """The chosen setting of one model on one corpus. Scores are in percent, one for each seed."""

    corpus: str
    model: str
    split: str
    settings: str
    seeds: list[int]
    scores: dict[str, list[float]]
    f1: float
    dev_f1: float
    train_seconds: float
    words_per_second: float
    published: float | None


@dataclass(frozen=True)
class Standing:
    model: str
    wins: int
    rank: float
    f1: float


@dataclass(frozen=True)
class Summary:
    study: Study
    outcomes: list[Outcome]
    rows: list[Row]

    @classmethod
    def of(cls, study: Study) -> "Summary":
        outcomes = [study.outcome(cell) for cell in study.cells]
        return cls(study, outcomes, [row for o in outcomes if (row := _row(study, o))])

    @property
    def f1_name(self) -> str:
        return SCORES[self.study.spec.score_key]

    @property
    def splits(self) -> str:
        return " or ".join(sorted({row.split for row in self.rows}, reverse=True))

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(row.model for row in self.rows))

    def by_corpus(self) -> dict[str, dict[str, Row]]:
        corpora: dict[str, dict[str, Row]] = {}
        for row in self.rows:
            corpora.setdefault(row.corpus, {})[row.model] = row
        return corpora

    def comparable(self) -> list[dict[str, Row]]:
        """The corpora on which every model has a result. A mean over others would be unfair."""
        models = self.models
        return [rows for rows in self.by_corpus().values() if len(rows) == len(models)]

    def standings(self) -> list[Standing]:
        """Equals share a win, and the mean of their ranks."""
        corpora, standings = self.comparable(), []
        for model in self.models if corpora else ():
            gaps = [[row.f1 - rows[model].f1 for row in rows.values()] for rows in corpora]
            ranks = [sum(gap > 0 for gap in own) + (own.count(0) + 1) / 2 for own in gaps]
            wins = sum(max(own) == 0 for own in gaps)
            f1 = fmean(rows[model].f1 for rows in corpora)
            standings.append(Standing(model, wins, fmean(ranks), f1))
        return sorted(standings, key=lambda standing: standing.rank)

    def lacking(self) -> Iterator[tuple[Run, str]]:
        """The runs that are not in the report, and why."""
        for outcome in self.outcomes:
            for run in outcome.cell.runs:
                if cause := self.study.failures.get(run.key):
                    yield run, f"failed: {cause}"
                elif run.key not in outcome.results:
                    yield run, "failed" if self.study.store.failure(run.key).exists() else "not run"
                elif run in outcome.chosen_runs and not _reported(self.study, outcome, run):
                    yield run, "not scored on test"


def deviation(values: Sequence[float]) -> float | None:
    """The sample's standard deviation. One seed has none."""
    return stdev(values) if len(values) > 1 else None


def _reported(study: Study, outcome: Outcome, run: Run) -> dict[str, Any] | None:
    if run.test:
        return study.store.test_scores(run.key, run.test_hash)
    return outcome.results[run.key]["dev"]


def _row(study: Study, outcome: Outcome) -> Row | None:
    cell, runs, key = outcome.cell, outcome.chosen_runs, study.spec.score_key
    reported = [scores for run in runs if (scores := _reported(study, outcome, run))]
    if outcome.chosen is None or len(reported) < len(runs):
        return None
    results = [outcome.results[run.key] for run in runs]
    scores = {name: [100 * own[name] for own in reported] for name in SCORES}
    published = study.spec.published.f1 if study.spec.published else {}
    return Row(
        corpus=cell.corpus,
        model=cell.model,
        split="test" if runs[0].test else "dev",
        settings=describe(outcome.chosen.values),
        seeds=[run.seed for run in runs],
        scores=scores,
        f1=fmean(scores[key]),
        dev_f1=fmean(100 * result["dev"][key] for result in results),
        train_seconds=fmean(result["train_seconds"] for result in results),
        words_per_second=fmean(result["words_per_second"] for result in results),
        published=published.get(cell.corpus, {}).get(cell.model),
    )
