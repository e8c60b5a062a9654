"""Where sentences start in running text, learned from the training corpus.

A CRF that learned from sentences leans on their edges, and loses several points of F1 when it
reads across them. Punctuation alone misses too many: headlines and captions end without it.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.special import expit

from ..windows.words import Words
from .corpus import NumberedCorpus
from .owlqn import minimize
from .words import contexts

L1 = 1.0
ITERATIONS = 50
# Added to the log-odds of a start, after a sentence's punctuation or a line break and elsewhere.
HINTED, UNHINTED = 6.0, -1.0


def partly_joined(corpus: NumberedCorpus, share: float) -> NumberedCorpus:
    """With this share of the sentence ends taken away, as where tagging misses one."""
    ends = corpus.lengths.cumsum()
    kept = np.random.default_rng(0).random(len(ends)) >= share
    kept[-1] = True
    return replace(corpus, lengths=np.diff(ends[kept], prepend=0))


def fit_starts(corpus: NumberedCorpus, window: int) -> np.ndarray:
    """Logistic regression on the corpus read as one text. Weights [features, places]."""
    around = contexts(corpus.words, [len(corpus.words)], window).T.copy()
    matrix = corpus.word_features
    starts = corpus.lengths.cumsum() - corpus.lengths

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        by_word = (matrix @ point.reshape(-1, len(around))).T
        odds = np.take_along_axis(by_word, around, axis=1).sum(axis=0)
        odds[starts] *= -1
        loss = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        errors = expit(odds).astype(np.float64)
        errors[starts] *= -1
        summed = [np.bincount(words, errors, minlength=matrix.shape[0]) for words in around]
        gradient = matrix.T @ np.array(summed, dtype=np.float32).T
        return float(loss.sum(dtype=np.float64)), gradient.ravel()

    point = np.zeros(matrix.shape[1] * len(around), dtype=np.float32)
    for reached, _ in islice(minimize(objective, point, L1), ITERATIONS):
        point = reached
    return point.reshape(-1, len(around))


def start_odds(learned: np.ndarray, words: Sequence[Words]) -> np.ndarray:
    """The log-odds that each word opens a sentence, given the text's layout as well."""
    odds = learned + UNHINTED
    hinted = []
    offset = 0
    for own in words:
        hinted += [offset + start for start in own.sentence_starts()[:-1]]
        offset += len(own)
    odds[hinted] = learned[hinted] + HINTED
    return odds
