"""Does what a study's store lacks, chooses on dev, and scores the chosen runs on test."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic, sleep

from filelock import Timeout

from .inputs import digest, text_digest
from .job import Job, score_predictions
from .plan import Cell, Run
from .results import Outcome
from .spec import Spec
from .store import LOG, MODEL, Store, predictions_name, scores_name, write_result

_POLL_SECONDS = 1


@dataclass(frozen=True)
class Workers:
    """`do` does a job into a folder and returns the cause of a failure. `stop` ends all jobs."""

    do: Callable[[Job, Path], str | None]
    at_once: int
    stop: Callable[[], None]


@dataclass
class Study:
    name: str
    spec: Spec
    cells: list[Cell]
    store: Store
    failures: dict[str, str] = field(default_factory=dict)
    _stopping: bool = False

    def outcome(self, cell: Cell) -> Outcome:
        return Outcome.of(cell, self.store, self.spec.score_key)

    def due(self) -> list[tuple[Cell, Run, str]]:
        """The runs that need work, and which. Two cells may share a run."""
        found: dict[tuple[str, str | None], tuple[Cell, Run, str]] = {}
        for cell in self.cells:
            outcome = self.outcome(cell)
            for run in cell.runs:
                if need := self._need(outcome, run):
                    found.setdefault((run.key, run.test_hash), (cell, run, need))
        return list(found.values())

    def run(self, workers: Workers) -> None:
        self.store.sweep()
        pool = ThreadPoolExecutor(workers.at_once)
        waiting = False
        try:
            # A choice can call for more work, and a run that another process has may not get done.
            while due := self.due():
                if not self._round(due, pool, workers):
                    if not waiting:
                        print(f"Waiting for {len(due)} runs of another process.", flush=True)
                    waiting = True
                    sleep(_POLL_SECONDS)
        except BaseException:
            self._stopping = True
            pool.shutdown(wait=False, cancel_futures=True)
            workers.stop()
            raise
        finally:
            pool.shutdown()
        for cell in self.cells:
            self._settle(cell)

    def _round(
        self, due: list[tuple[Cell, Run, str]], pool: ThreadPoolExecutor, workers: Workers
    ) -> int:
        tasks = {pool.submit(self._attempt, cell, run, workers): cell for cell, run, _ in due}
        done = 0
        for task in as_completed(tasks):
            if line := task.result():
                done += 1
                print(f"[{done}/{len(due)}] {line}", flush=True)
                self._settle(tasks[task])
        return done

    def _need(self, outcome: Outcome, run: Run) -> str | None:
        if run.key in self.failures:
            return None
        if run.key not in outcome.results:
            return "train"
        if not self._is_decided(outcome):
            return None
        has_weights = self.store.weights(run.key)
        if run in outcome.to_keep(self.spec.keep) and not has_weights:
            return "train again, for its weights"
        if run in outcome.chosen_runs and run.test_hash and not self._predictions(run).exists():
            return "tag test" if has_weights else "train again, to tag test"
        return None

    def _attempt(self, cell: Cell, run: Run, workers: Workers) -> str | None:
        """Returns a line to print, or None where another process has the run or has done it."""
        try:
            lock = self.store.lock(run.key, wait=False).acquire()
        except Timeout:
            return None
        with lock:
            if not self._need(self.outcome(cell), run):
                return None
            draft, started = self.store.fresh_draft(run.key), monotonic()
            keep_as = {"none": None, "all": MODEL}.get(self.spec.keep, self._held)
            trained = self.store.result(run.key) and self.store.weights(run.key)
            try:
                cause = workers.do(Job(run, trained or None, keep_as), draft) or _changed(run)
                if cause:
                    return None if self._stopping else self._fail(run, draft, cause)
                self.store.commit(run.key, draft)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
            dev = self.outcome(cell).results[run.key]["dev"][self.spec.score_key]
            return f"{run.title}: dev F1 {100 * dev:.2f}, {monotonic() - started:.0f} s"

    def _fail(self, run: Run, draft: Path, cause: str) -> str:
        log = self.store.failure(run.key)
        with (draft / LOG).open("a", encoding="utf-8") as file:
            print(cause, file=file)
        (draft / LOG).replace(log)
        self.failures[run.key] = cause
        return f"{run.title}: FAILED: {cause} (see {log})"

    def _settle(self, cell: Cell) -> None:
        """Drop the weights that have lost. Once all runs are in, keep the rest and score test."""
        outcome = self.outcome(cell)
        decided, wanted = self._is_decided(outcome), outcome.to_keep(self.spec.keep)
        for run in wanted if decided else ():
            if self.store.weights(run.key) not in (None, self.store.folder(run.key) / MODEL):
                with self.store.lock(run.key):
                    if weights := self.store.weights(run.key):
                        weights.rename(weights.with_name(MODEL))
        for run in outcome.chosen_runs if decided else ():
            self._score_test(run)
        for run in cell.runs:
            if (self.store.folder(run.key) / self._held).exists() and not self._may_keep(run):
                with self.store.lock(run.key):
                    if (self.store.folder(run.key) / self._held).exists():
                        self.store.discard(run.key, self._held)

    def _may_keep(self, run: Run) -> bool:
        """Two cells may share a run, and either may want its weights."""
        cells = (cell for cell in self.cells if any(run.key == own.key for own in cell.runs))
        for outcome in map(self.outcome, cells):
            open_runs = [] if self._is_decided(outcome) else outcome.undecided()
            if run.key in {own.key for own in outcome.to_keep(self.spec.keep) + open_runs}:
                return True
        return False

    def _score_test(self, run: Run) -> None:
        if not (run.test and run.test_hash) or self.store.test_scores(run.key, run.test_hash):
            return
        with self.store.lock(run.key):
            result = self.store.result(run.key)
            if result and self._predictions(run).exists() and digest(run.test) == run.test_hash:
                scores = score_predictions(self._predictions(run), run.test, result["lang"])
                content = {"sha256": run.test_hash, "test": scores}
                write_result(self.store.folder(run.key) / scores_name(run.test_hash), content)

    def _is_decided(self, outcome: Outcome) -> bool:
        return all(r.key in outcome.results or r.key in self.failures for r in outcome.cell.runs)

    def _predictions(self, run: Run) -> Path:
        return self.store.folder(run.key) / predictions_name(run.test_hash or "")

    @property
    def _held(self) -> str:
        """Weights that wait for this study's choice. Only such are ever deleted."""
        return f"{MODEL}-held-{text_digest(self.name)[:8]}"


def _changed(run: Run) -> str | None:
    """A result must not be stored under the hash of data that it did not see."""
    hashes = {path: run.facts["inputs"][key] for key, path in run.inputs.items()}
    for path, expected in (hashes | ({run.test: run.test_hash} if run.test else {})).items():
        if not path.exists() or digest(path) != expected:
            return f"{path} changed while the study ran"
    return None
