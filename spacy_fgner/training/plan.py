"""Fits the length and the schedule of a run to its corpus."""

from functools import lru_cache
from math import ceil
from pathlib import Path

import torch

from ..errors import InputError
from ..progress import counted
from ..runtime.device import pick_device, pick_precision
from .reshape import read_sentences
from .survey import Survey

# Nominal training speeds of a base-size encoder, in words a minute. They are fixed, not measured
# at the start, so that the same command does the same work every time.
WORDS_A_MINUTE = {"gpu": 700_000, "bfloat16": 40_000, "float32": 9_000}
WARMUP_SHARE = 0.1


class Plan:
    """A run of `steps` steps over the corpus at `path`, each of about `batch_words` words.

    epochs: passes over the corpus; 0 fits them to its size.
    batch: sentences a step; 0 fits it to the length of the run.
    minutes: a budget of work, in minutes of two cores or of one GPU; 0 for none.
    """

    # Not a dataclass: spaCy turns those into dicts on their way to `initialize`.
    def __init__(self, path: Path, *, epochs: float, batch: int, minutes: float) -> None:
        if min(epochs, batch, minutes) < 0:
            raise InputError("epochs, batch and minutes cannot be negative")
        self.path = path
        self.survey = survey = _survey(path, _stamp(path))
        if not survey.labels:
            raise InputError(f"{path}: holds no entities to learn from")
        wanted = (epochs or _fitted_epochs(survey.words)) * survey.words
        words = min(wanted, minutes * _words_a_minute()) if minutes else wanted
        self.cut_by_budget = words < wanted
        self.batch_words = ceil(batch * survey.words / survey.sentences) or _fitted_batch(words)
        steps = ceil(words / self.batch_words)
        # spaCy evaluates, and saves, only at multiples of the frequency: the last step must be one.
        evaluations = min(max(steps // 100, 2), 10, steps)
        self.eval_frequency = ceil(steps / evaluations)
        self.steps = self.eval_frequency * evaluations

    @property
    def epochs(self) -> float:
        return self.steps * self.batch_words / self.survey.words

    def describe(self) -> str:
        survey = self.survey
        share = f"{self.epochs:.1f} times" if self.epochs >= 1 else f"{self.epochs:.1%} of it"
        text = (
            f"The corpus has {survey.sentences:,} sentences, {survey.words:,} words and "
            f"{len(survey.labels)} types. Training will see {'it ' * (self.epochs >= 1)}{share}, "
            f"in {self.steps:,} steps of {self.batch_words:,} words."
        )
        if self.cut_by_budget:
            text += " The budget of work cuts the run short; --vars.minutes 0 lifts it."
        return text


def rate_factor(step: int, steps: int) -> float:
    """A linear warm-up, then a linear decay that is not quite zero at the last step."""
    warmup = max(1.0, WARMUP_SHARE * steps)
    return max(0.0, min((step + 1) / warmup, (steps + 1 - step) / (steps + 1 - warmup)))


def _fitted_epochs(words: int) -> float:
    """Small corpora need many passes: 20 for 4,000 words, 10 for 15,000, 3 from 175,000."""
    return min(max(1250 / words**0.5, 3), 60)


def _fitted_batch(words: float) -> int:
    """Words a step: small enough to give short runs some hundred steps."""
    return round(min(max(words**0.5, 32), 1000))


def _words_a_minute() -> int:
    device = pick_device()
    if device.type == "cuda":
        return WORDS_A_MINUTE["gpu"]
    return WORDS_A_MINUTE["bfloat16" if pick_precision(device) == torch.bfloat16 else "float32"]


def _stamp(path: Path) -> tuple[int, ...]:
    return tuple(file.stat().st_mtime_ns for file in [path, *path.rglob("*")] if file.exists())


# A config names the plan in several places, and spaCy resolves each of them twice.
@lru_cache(maxsize=1)
def _survey(path: Path, stamp: tuple[int, ...]) -> Survey:
    return Survey.of(counted(read_sentences(path), f"Reading {path}"))
