"""Whether confidences mean what they say, and a mapping that makes them."""

from collections.abc import Iterable, Sequence
from math import exp, log
from typing import NamedTuple

import numpy

# A confidence, and whether its entity was right.
Outcome = tuple[float, bool]

BINS = 10
# Nearer to 0 or 1 than this, float32 probabilities differ only by rounding.
_EDGE = 1e-4
# Above 0, so that the order of confidences is kept.
_SLOPES = (0.02, 4.0)
# A small dev set may hold only sure entities. These keep the line from lifting the unsure ones too.
_PRIOR = [(0.5, True), (0.5, False)] * 2


class Calibration(NamedTuple):
    """Platt's scaling: a straight line from one log-odds to another."""

    slope: float
    offset: float

    def __call__(self, confidence: float) -> float:
        return 1 / (1 + exp(-self.slope * _log_odds(confidence) - self.offset))

    @classmethod
    def fit(cls, outcomes: Sequence[Outcome]) -> "Calibration":
        from scipy.optimize import minimize
        from scipy.special import expit

        outcomes = [*outcomes, *_PRIOR]
        rows = numpy.array([(_log_odds(confidence), 1) for confidence, _ in outcomes])
        right = numpy.array([right for _, right in outcomes])
        # Platt's targets: a few outcomes that are all right do not prove certainty.
        targets = numpy.where(right, 1 - 1 / (right.sum() + 2), 1 / ((~right).sum() + 2))

        def loss(line: numpy.ndarray) -> tuple[float, numpy.ndarray]:
            odds = rows @ line
            return (numpy.logaddexp(0, odds) - targets * odds).sum(), (expit(odds) - targets) @ rows

        best = minimize(loss, [1.0, 0.0], jac=True, bounds=[_SLOPES, (None, None)])
        return cls(*best.x.tolist())


class Reliability:
    """Outcomes counted in bins of equal width."""

    def __init__(self) -> None:
        self.count = 0
        self._excess = [0.0] * BINS

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for confidence, right in outcomes:
            self.count += 1
            self._excess[min(int(confidence * BINS), BINS - 1)] += confidence - right

    def error(self) -> float:
        """The expected calibration error: the mean gap between confidence and precision."""
        return sum(map(abs, self._excess)) / self.count


def _log_odds(confidence: float) -> float:
    return log((confidence + _EDGE) / (1 - confidence + _EDGE))
