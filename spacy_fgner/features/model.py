"""Tagging with a trained feature CRF."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ..layers.crf import CRF
from ..tags.entity import Entity
from ..windows.decoding import decode_entities
from ..windows.words import Words
from .weights import Weights
from .words import EDGE_WORD, Features, contexts, features_of

# The summed weights of the words met lately take up to this many floats.
CACHE_CELLS = 2**24
# A guessed sentence end is dropped where an entity goes on across it with this probability,
# judged from this many words on either side.
CROSSING = 0.5
CROSSING_REACH = 6


class FeatureModel:
    def __init__(self, weights: Weights, features: Features) -> None:
        self.weights, self.features = weights, features
        self.crf = CRF(weights.tagset, learned=True).requires_grad_(False)
        self.crf.transitions.copy_(torch.from_numpy(weights.transitions))
        ends = weights.states.indptr.tolist()
        self._cells = dict(zip(weights.names, map(slice, ends, ends[1:]), strict=True))
        self._sums: dict[str, np.ndarray] = {}

    def predict(self, words: Sequence[Words]) -> list[dict[Entity, float]]:
        texts = [text for own in words for text in own.texts]
        if not texts:
            return [{} for _ in words]
        numbers = {EDGE_WORD: 0}
        ids = np.array([numbers.setdefault(text, len(numbers)) for text in texts])
        table = np.array([self._summed(text) for text in numbers])
        sentences = self._sentences(words, ids, table)
        lengths = [length for own in sentences for length in own.run_lengths()]
        scores = _scores(table, contexts(ids, lengths, self.weights.window))
        return decode_entities(self.crf, scores, sentences)

    def _sentences(self, words: Sequence[Words], ids: np.ndarray, table: np.ndarray) -> list[Words]:
        """The words with a break at each guessed sentence end that no entity crosses.

        The model learned from sentences, and reads running text best in the same form.
        """
        guesses, rows, sizes, middles = [], [], [], []
        offset = 0
        for doc, own in enumerate(words):
            starts = own.sentence_starts()
            if len(starts) > len(own.breaks):
                runs = pairwise(own.breaks)
                first, end = next(runs)
                for start in starts[1:-1]:
                    if start == end:
                        first, end = next(runs)
                        continue
                    low, high = max(first, start - CROSSING_REACH), min(end, start + CROSSING_REACH)
                    guesses.append((doc, start))
                    middles.append(len(rows) + start - low)
                    rows += range(offset + low, offset + high)
                    sizes.append(high - low)
            offset += len(own)
        if not guesses:
            return list(words)
        lengths = [length for own in words for length in own.run_lengths()]
        unbroken = _scores(table, contexts(ids, lengths, self.weights.window)[rows])
        marginals = self.crf.marginals(unbroken, sizes).numpy()[middles]
        crossings = marginals[:, ~self.crf.may_start.numpy()].sum(axis=1)
        breaks = [list(own.breaks) for own in words]
        for (doc, start), crossing in zip(guesses, crossings.tolist(), strict=True):
            if crossing < CROSSING:
                breaks[doc].append(start)
        return [replace(own, breaks=sorted(at)) for own, at in zip(words, breaks, strict=True)]

    def _summed(self, word: str) -> np.ndarray:
        """What this word adds to each tag's score from each place of the window, [places, tags]."""
        total = self._sums.get(word)
        if total is None:
            states = self.weights.states
            names = features_of(word, self.features)
            cells = [slice(0), *filter(None, map(self._cells.get, names))]
            total = np.bincount(
                np.concatenate([states.indices[own] for own in cells]),
                np.concatenate([states.data[own] for own in cells]),
                minlength=states.shape[1],
            )
            total = total.astype(np.float32).reshape(-1, len(self.weights.tagset))
            if len(self._sums) * total.size >= CACHE_CELLS:
                self._sums.clear()
            self._sums[word] = total
        return total


def _scores(table: np.ndarray, around: np.ndarray) -> Tensor:
    scores = table[around[:, 0], 0]
    for place in range(1, around.shape[1]):
        scores += table[around[:, place], place]
    return torch.from_numpy(scores)
