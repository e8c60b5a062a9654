"""Tagging with a trained feature CRF."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from scipy.special import logit

from ..layers.crf import CRF
from ..tags.entity import Entity
from ..windows.decoding import decode_entities
from ..windows.words import Words
from .sentences import start_odds
from .weights import Weights
from .words import EDGE_WORD, Features, contexts, features_of

# The summed weights of the words met lately take up to this many floats.
CACHE_CELLS = 2**24
# Whether an entity goes on across a likely sentence end is judged from this many words each side.
CROSSING_REACH = 6


class FeatureModel:
    def __init__(self, weights: Weights, features: Features) -> None:
        self.weights, self.features = weights, features
        self.crf = CRF(weights.tagset, learned=True).requires_grad_(False)
        self.crf.transitions.copy_(torch.from_numpy(weights.transitions))
        self._matrix = hstack([weights.states, csr_array(weights.starts)], format="csr")
        self._rows = {name: row for row, name in enumerate(weights.names)}
        self._sums: dict[str, np.ndarray] = {}

    def predict(self, words: Sequence[Words]) -> list[dict[Entity, float]]:
        texts = [text for own in words for text in own.texts]
        if not texts:
            return [{} for _ in words]
        numbers = {EDGE_WORD: 0}
        ids = np.array([numbers.setdefault(text, len(numbers)) for text in texts])
        summed = self._summed(list(numbers))
        window, width = self.weights.window, self.weights.states.shape[1]
        by_tag = summed[:, :width].reshape(len(summed), 2 * window + 1, -1)
        runs = _lengths(words)
        around = contexts(ids, runs, window)
        odds = start_odds(_add_places(summed[:, width:], around), words)
        if starts := self._starts(odds, runs, by_tag, around):
            words = _broken(words, starts)
            around = contexts(ids, _lengths(words), window)
        return decode_entities(self.crf, torch.from_numpy(_add_places(by_tag, around)), words)

    def _starts(
        self, odds: np.ndarray, runs: list[int], by_tag: np.ndarray, around: np.ndarray
    ) -> list[int]:
        """The words inside runs that more likely open a sentence than go on with an entity."""
        edges = np.cumsum([0, *runs])
        odds[edges[:-1]] = 0
        likely = np.flatnonzero(odds > 0)
        if not len(likely):
            return []
        after = edges.searchsorted(likely)
        lows = np.maximum(edges[after - 1], likely - CROSSING_REACH)
        highs = np.minimum(edges[after], likely + CROSSING_REACH)
        sizes = highs - lows
        shifts = lows - (sizes.cumsum() - sizes)
        rows = np.arange(sizes.sum()) + shifts.repeat(sizes)
        scores = torch.from_numpy(_add_places(by_tag, around[rows]))
        marginals = self.crf.marginals(scores, sizes.tolist()).numpy()[likely - shifts]
        goes_on = marginals[:, ~self.crf.may_start.numpy()].sum(axis=1)
        return likely[odds[likely] > logit(goes_on.clip(0, 1))].tolist()

    def _summed(self, words: list[str]) -> np.ndarray:
        """For each word, the rows of its features added up."""
        if len(self._sums) * self._matrix.shape[1] > CACHE_CELLS:
            self._sums = {}
        # A name of our own, since another thread may start a new cache meanwhile.
        sums = self._sums
        if new := [word for word in words if word not in sums]:
            rows, columns, ends = self._rows, [], [0]
            for word in new:
                columns += [rows[name] for name in features_of(word, self.features) if name in rows]
                ends.append(len(columns))
            ones = np.ones(len(columns), dtype=np.float32)
            present = csr_array(
                (ones, np.array(columns, np.int32), np.array(ends, np.int32)),
                shape=(len(new), len(rows)),
            )
            sums.update(zip(new, (present @ self._matrix).toarray(), strict=True))
        return np.array([sums[word] for word in words])


def _add_places(table: np.ndarray, around: np.ndarray) -> np.ndarray:
    """For each window, the sum of what its words give from their places. table: [words, places]."""
    total = table[around[:, 0], 0]
    for place in range(1, around.shape[1]):
        total += table[around[:, place], place]
    return total


def _lengths(words: Sequence[Words]) -> list[int]:
    return [length for own in words for length in own.run_lengths()]


def _broken(words: Sequence[Words], starts: list[int]) -> list[Words]:
    """With further breaks at `starts`, which count through the words of all Docs."""
    offsets = list(accumulate(map(len, words), initial=0))
    shares = pairwise(np.searchsorted(starts, offsets).tolist())
    return [
        replace(own, breaks=sorted(own.breaks + [start - offset for start in starts[low:high]]))
        if low < high
        else own
        for own, offset, (low, high) in zip(words, offsets, shares, strict=False)
    ]
