"""The training functions that a config can name. Each imports its code on use."""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, repeat
from pathlib import Path
from typing import Any

from spacy.util import registry

from ..errors import InputError

RESUMED_RATE = 3e-5


@registry.misc("spacy_fgner.Plan.v1")
def plan(path: str | Path | None, epochs: float = 0, batch: int = 0, minutes: float = 0) -> Any:
    from ..training.plan import Plan

    return Plan(_given(path), epochs=epochs, batch=batch, minutes=minutes)


@registry.misc("spacy_fgner.Steps.v1")
def steps(plan: Any) -> int:
    return plan.steps


@registry.misc("spacy_fgner.EvalFrequency.v1")
def eval_frequency(plan: Any) -> int:
    return plan.eval_frequency


@registry.schedules("spacy_fgner.Rate.v1")
def rate(plan: Any, peak: float | str) -> Iterator[float]:
    from ..training.plan import rate_factor

    # `nlp.resume_training` reads this section of a saved config with its variables unfilled.
    if isinstance(plan, str) or str(peak).startswith("${"):
        return repeat(RESUMED_RATE)
    try:
        highest = float(peak)
    except ValueError:
        raise InputError(f"the rate is '{peak}', which is no number") from None
    return (highest * rate_factor(step, plan.steps) for step in count())


@registry.batchers("spacy_fgner.Batcher.v1")
def batcher(plan: Any) -> Callable:
    from ..training.readers import batch_by_words

    return partial(batch_by_words, words=plan.batch_words)


@registry.loggers("spacy_fgner.Progress.v1")
def progress(plan: Any) -> Callable:
    from ..training.progress import start_log

    return partial(start_log, plan)


@registry.readers("spacy_fgner.Corpus.v1")
def corpus(path: str | Path | None, max_words: int = 0) -> Callable:
    from ..corpora.read import recorded_lang
    from ..training.readers import Corpus

    # spaCy first reads dev when it has deleted the earlier model, so a bad path must fail now.
    recorded_lang(_given(path))
    return Corpus(_given(path), max_words)


@registry.readers("spacy_fgner.TrainingStream.v1")
def training_stream(
    plan: Any,
    seed: int = 0,
    example_words: int = 170,
    per_sentence: bool = False,
    join: float = 0.0,
    swap: float = 0.0,
    lower: float = 0.0,
) -> Callable:
    from ..training.readers import TrainingStream

    return TrainingStream(plan, seed, example_words, per_sentence, join, swap, lower)


@registry.callbacks("spacy_fgner.SplitAtBrackets.v1")
def split_at_brackets() -> Callable:
    from ..training.tokenizer import split_at_brackets

    return split_at_brackets


@registry.callbacks("spacy_fgner.Calibrate.v1")
def calibrate() -> Callable:
    from .finder import calibrate

    return calibrate


def _given(path: str | Path | None) -> Path:
    _report_input_errors_in_one_line()
    if not path:
        raise InputError("no corpus: pass --paths.train FILE and --paths.dev FILE")
    return Path(path)


@cache
def _report_input_errors_in_one_line() -> None:
    """`spacy train` would bury them in a traceback. Other and caught errors are untouched."""
    usual = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        if isinstance(error, InputError):
            print(f"Error: {error}", file=sys.stderr)
        else:
            usual(kind, error, trace)

    sys.excepthook = hook
