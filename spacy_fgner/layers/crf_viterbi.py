"""Viterbi: the best path."""

from itertools import pairwise

import numpy as np

from .crf_chain import Pack, Steps

# Path scores grow with the length, and float32 would lose their differences.
RECENTRE_EVERY = 16


def best_paths(scores: np.ndarray, pack: Pack, steps: Steps) -> np.ndarray:
    """The tag of each row. scores: [rows of the pack, tags], which are overwritten."""
    for position, (here, following) in enumerate(pairwise(pack.steps)):
        best, onward = scores[here], scores[following]
        if position % RECENTRE_EVERY == 0:
            best -= best.max(axis=1, keepdims=True)
        onward += steps.combine(np.maximum, best[: len(onward)])
    # No back pointers: finding the predecessor of the one chosen tag again is far cheaper.
    into = steps.reverse.scores
    tags = np.empty(len(scores), dtype=np.int64)
    chosen = tags[:0]
    for here in reversed(pack.steps):
        best = scores[here]
        best[: len(chosen)] += into[chosen]
        chosen = best.argmax(axis=1, out=tags[here])
    return tags
