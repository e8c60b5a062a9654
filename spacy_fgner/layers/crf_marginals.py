"""Forward-backward: sums over all paths."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from .crf_chain import Pack, Steps

# Sums are taken over scaled float32 probabilities. Adding FLOOR to each means that no path
# underflows, and overstates the total by at most FLOOR / overlap for each tag of a word. Where the
# overlap of the two directions is too small for that to be harmless, logarithms are used instead.
FLOOR = np.float32(1e-25)
LEAST_OVERLAP = 1e-15


class Expectation(NamedTuple):
    """log_total: the log of the summed exp(score) of all paths, added up over the sequences.
    tags: each row's marginals [rows, tags].
    pairs: the expected number of each step [tags, tags], if asked for, and otherwise 0.
    """

    log_total: float
    tags: np.ndarray
    pairs: np.ndarray | float


def expect(scores: np.ndarray, pack: Pack, steps: Steps, *, pairs: bool = False) -> Expectation:
    """scores: float32 [rows of the pack, tags], with -inf for a tag that is ruled out."""
    # Over short rows, argmax is several times faster than max.
    tops = scores[np.arange(len(scores)), scores.argmax(axis=1)]
    factors = scores - tops[:, None]
    np.exp(factors, out=factors)
    marginals, scales = _sweep(factors, pack.steps, steps)
    ahead = _sweep(factors, pack.steps[::-1], steps.reverse)[0]
    ahead *= factors
    if pairs:
        # Turn `factors` into the mass that leaves each row, as in the sweep.
        factors *= marginals
        factors += FLOOR
        factors *= (1 / scales)[:, None]
    overlaps = np.einsum("ij,ij->i", marginals, ahead)
    unsafe = np.unique(pack.sequences[overlaps < LEAST_OVERLAP])
    logs = np.log(scales, dtype=np.float64) + tops
    logs[pack.count :] += steps.top
    if len(unsafe):
        redone = np.isin(pack.sequences, unsafe)
        overlaps[redone], logs[redone] = np.inf, 0
    ahead *= (1 / overlaps)[:, None]
    marginals *= ahead
    log_total = float(logs.sum())
    counts: np.ndarray | float = 0.0
    if pairs:
        counts = (factors.take(pack.previous, axis=0).T @ ahead[pack.count :]) * steps.factors
    for sequence in unsafe:
        rows = np.flatnonzero(pack.sequences == sequence)
        exact = _expect_in_logs(scores[rows].astype(np.float64), steps, pairs)
        log_total += exact.log_total
        marginals[rows] = exact.tags
        counts += exact.pairs
    return Expectation(log_total, marginals, counts)


def _sweep(factors: np.ndarray, order: list[slice], steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the mass that arrives, and the sum by which the mass that leaves is divided."""
    arriving = np.ones_like(factors)
    scales = np.empty((len(factors), 1), dtype=factors.dtype)
    ones = np.ones((factors.shape[1], 1), dtype=factors.dtype)
    for here, following in pairwise([*order, slice(0, 0)]):
        mass = arriving[here] * factors[here]
        mass += FLOOR
        mass /= np.dot(mass, ones, out=scales[here])
        onward = arriving[following][: len(mass)]
        steps.spread(mass[: len(onward)], onward)
    return arriving, scales[:, 0]


def _expect_in_logs(scores: np.ndarray, steps: Steps, pairs: bool) -> Expectation:
    """One sequence, for scores of any size."""
    behind = _sweep_in_logs(scores, steps) + scores
    ahead = _sweep_in_logs(scores[::-1], steps.reverse)[::-1]
    log_total = float(logsumexp(behind[-1]))
    if log_total == -np.inf:
        raise ValueError("The allowed tags of a sequence hold no legal path.")
    counts: np.ndarray | float = 0.0
    if pairs:
        for before, after in zip(behind, (scores + ahead)[1:], strict=False):
            counts += softmax(before[:, None] + steps.scores + after)
    return Expectation(log_total, softmax(behind + ahead, axis=1), counts)


def _sweep_in_logs(scores: np.ndarray, steps: Steps) -> np.ndarray:
    arriving = np.zeros_like(scores)
    for row in range(len(scores) - 1):
        arriving[row + 1] = steps.combine(np.logaddexp, (arriving[row] + scores[row])[None])
    return arriving
