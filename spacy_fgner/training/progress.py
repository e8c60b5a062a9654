"""The training log: the plan, the scores so far and the time left."""

import sys
from collections.abc import Callable
from time import monotonic
from typing import IO, Any

from spacy.language import Language
from tqdm import tqdm

from .plan import Plan

Log = tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]
_ROW = "{:>8} {:>7} {:>10} {:>7} {:>7} {:>7} {:>9} {:>9}"
# Where no terminal shows a bar, a line at this interval shows that work goes on.
_QUIET_SECONDS = 60


def start_log(plan: Plan, nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr) -> Log:
    def say(line: str) -> None:
        tqdm.write(line, file=stdout)
        stdout.flush()

    say(plan.describe())
    say(_ROW.format("step", "epoch", "loss", "dev P", "dev R", "dev F1", "time", "left"))
    bar = tqdm(total=plan.steps + 1, file=stderr, disable=None, leave=False, unit="step")
    started = last_row = monotonic()
    step = -1

    def log_step(info: dict[str, Any] | None) -> None:
        nonlocal step, last_row
        step += 1
        bar.update()
        now = monotonic()
        if info is not None:
            scores = [f"{100 * (info['other_scores'].get(f'ents_{x}') or 0):.1f}" for x in "prf"]
            figures = [f"{sum(info['losses'].values()):.1f}", *scores]
        elif bar.disable and now - last_row > _QUIET_SECONDS:
            figures = [""] * 4
        else:
            return
        last_row, spent = now, now - started
        left = tqdm.format_interval(spent / step * max(plan.steps - step, 0)) if step else ""
        epoch = f"{plan.epochs * step / plan.steps:.2f}"
        say(_ROW.format(step, epoch, *figures, tqdm.format_interval(spent), left))

    return log_step, bar.close
