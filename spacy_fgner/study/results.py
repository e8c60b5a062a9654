"""What the store holds of a cell, and the choice among its settings."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from .plan import Cell, Run, Setting
from .store import Store


@dataclass(frozen=True)
class Outcome:
    """`results` has the finished runs by key. `chosen` is the best setting with all its seeds."""

    cell: Cell
    results: dict[str, dict[str, Any]]
    chosen: Setting | None
    best_run: Run | None

    @classmethod
    def of(cls, cell: Cell, store: Store, score_key: str) -> "Outcome":
        results = {run.key: result for run in cell.runs if (result := store.result(run.key))}

        def dev(run: Run) -> float:
            return results[run.key]["dev"][score_key]

        complete = [s for s in cell.settings if all(run.key in results for run in s.runs)]
        # Of equals, the first in the file wins.
        chosen = max(complete, key=lambda setting: fmean(map(dev, setting.runs)), default=None)
        return cls(cell, results, chosen, max(chosen.runs, key=dev) if chosen else None)

    @property
    def chosen_runs(self) -> list[Run]:
        return self.chosen.runs if self.chosen else []

    def to_keep(self, keep: str) -> list[Run]:
        best = [self.best_run] if self.best_run else []
        return {"none": [], "best": best, "chosen": self.chosen_runs, "all": self.cell.runs}[keep]

    def undecided(self) -> list[Run]:
        """The runs of settings that still lack a seed."""
        settings = (setting.runs for setting in self.cell.settings)
        return [
            r for runs in settings if any(r.key not in self.results for r in runs) for r in runs
        ]
