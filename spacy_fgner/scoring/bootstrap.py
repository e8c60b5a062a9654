"""Intervals and the paired test, from a bootstrap over documents.

Each resample takes each document a Poisson(1) number of times. That needs neither the size of the
corpus nor its documents in memory. The draws are seeded, so two systems scored on the same
documents get the same resamples, which pairs them.
"""

from collections import defaultdict
from typing import Any

import numpy

from .metrics import Tally
from .pair import Pair

RESAMPLES = 2000
# Resampling fewer documents than this says nothing about how scores vary.
MIN_DOCUMENTS = 10


class Bootstrap:
    def __init__(self) -> None:
        self._random = numpy.random.default_rng(0)
        self._documents_with_gold = 0
        # For each type: its correct, and its predicted plus gold entities, in every resample.
        self._counts: dict[str, numpy.ndarray] = defaultdict(lambda: numpy.zeros((2, RESAMPLES)))

    def add(self, pair: Pair) -> None:
        self._documents_with_gold += bool(pair.gold)
        times = self._random.poisson(1.0, RESAMPLES)
        tally = Tally()
        tally.add(pair.gold, pair.predicted)
        for label, entities in (tally.gold + tally.predicted).items():
            self._counts[label] += numpy.outer((tally.correct[label], entities), times)

    def resampled(self) -> dict[str, numpy.ndarray]:
        """Micro and macro F1 in every resample; nothing when there are too few documents."""
        if self._documents_with_gold < MIN_DOCUMENTS:
            return {}
        correct, entities = numpy.stack([self._counts[key] for key in sorted(self._counts)], axis=1)
        per_type = 2 * correct / entities.clip(1)
        return {
            "ents_f": 2 * correct.sum(axis=0) / entities.sum(axis=0).clip(1),
            "ents_macro_f": per_type.sum(axis=0) / (entities > 0).sum(axis=0).clip(1),
        }


def interval(resampled: numpy.ndarray) -> list[float]:
    """The central 95%."""
    return numpy.percentile(resampled, [2.5, 97.5]).tolist()


def paired_test(gains: numpy.ndarray) -> dict[str, Any]:
    """The interval of one system's gain over another, and the two-sided p-value of no gain."""
    contrary = int(min((gains <= 0).sum(), (gains >= 0).sum()))
    return {"interval": interval(gains), "p_value": min(1.0, 2 * (contrary + 1) / (len(gains) + 1))}
