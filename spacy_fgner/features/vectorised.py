"""A trainer for crfsuite's objective, written as matrix products over many sentences at once.

As in crfsuite, a feature has a weight only for the tags that it was seen with, and training rules
out no step between tags.
"""

from itertools import islice, pairwise

import numpy as np
from scipy.sparse import csr_array

from ..layers.crf import expect_allowed
from ..layers.crf_chain import Links, Steps, packs
from ..layers.crf_marginals import expect
from .corpus import NumberedCorpus
from .owlqn import minimize
from .weights import Fitted, Progress, Recipe
from .words import contexts

# Words times tags in a shard. Dense arrays are made for one shard at a time.
SHARD_CELLS = 2**24


def train_vectorised(corpus: NumberedCorpus, recipe: Recipe, progress: Progress) -> Fitted:
    objective = Objective(corpus, recipe)
    point = np.zeros(objective.size, dtype=np.float32)
    iterations = islice(minimize(objective, point, recipe.c1), recipe.iterations)
    for iteration, (reached, loss) in enumerate(iterations, start=1):
        point = reached
        progress(iteration, loss)
    return objective.weights(point)


class Objective:
    """Negative log-likelihood plus L2 penalty. A point is state weights, then transitions."""

    def __init__(self, corpus: NumberedCorpus, recipe: Recipe) -> None:
        self.corpus, self.c2 = corpus, recipe.c2
        self.tags = tags = len(corpus.tagset)
        self.links = Links(np.ones((tags, tags), dtype=bool))
        around = contexts(corpus.words, corpus.lengths, recipe.window)
        places = around.shape[1]
        columns = np.arange(places, dtype=np.int32) * tags + corpus.tags[:, None]
        seen_with_word = csr_array(
            (np.ones(around.size, dtype=np.float32), (around.ravel(), columns.ravel())),
            shape=(corpus.word_features.shape[0], places * tags),
        )
        # In the shape of the state weights, each weight's position in the point.
        self.layout = csr_array(corpus.word_features.T @ seen_with_word)
        self.layout.data = np.arange(self.layout.nnz, dtype=np.int32)
        self.size = self.layout.nnz + tags * tags
        edges = np.concatenate([[0], corpus.lengths.cumsum()])
        firsts = np.unique(edges[:-1] * tags // SHARD_CELLS, return_index=True)[1]
        self.shards = [
            Shard(
                corpus, around[edges[first] : edges[end]], corpus.lengths[first:end], edges[first]
            )
            for first, end in pairwise([*firsts, len(corpus.lengths)])
        ]

    def weights(self, point: np.ndarray) -> Fitted:
        layout = self.layout
        states = csr_array((point[: layout.nnz], layout.indices, layout.indptr), shape=layout.shape)
        return states, self._transitions(point)

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        loss = self.c2 * float(point @ point)
        gradient = 2 * self.c2 * point
        steps, by_step = Steps(self.links, self._transitions(point)), self._transitions(gradient)
        for shard in self.shards:
            layout = self.layout[shard.features]
            cells = np.arange(layout.shape[0]).repeat(np.diff(layout.indptr)) * layout.shape[1]
            cells += layout.indices
            states = np.zeros(layout.shape, dtype=np.float32)
            states.ravel()[cells] = point[layout.data]
            scores = shard.windows @ (shard.word_features @ states).reshape(-1, self.tags)
            first = 0
            for pack in shard.packs:
                rows = scores[first : first + len(pack.words)]
                first += len(rows)
                allowed = self.corpus.allowed(shard.offset + pack.words)
                every = expect(rows, pack, steps, pairs=True)
                gold = expect_allowed(rows, pack, steps, allowed, pairs=True)
                loss += every.log_total - gold.log_total
                by_step += every.pairs - gold.pairs
                # From here on, `scores` holds their gradient.
                np.subtract(every.tags, gold.tags, out=rows)
            by_word = (shard.windows.T @ scores).reshape(-1, layout.shape[1])
            gradient[layout.data] += (shard.word_features.T @ by_word).ravel()[cells]
        return loss, gradient

    def _transitions(self, vector: np.ndarray) -> np.ndarray:
        return vector[self.layout.nnz :].reshape(self.tags, self.tags)


class Shard:
    """Sentences that follow each other in the corpus, from the word at `offset` on.

    features: the numbers of the features that occur here.
    word_features: [distinct words here, those features].
    windows: [rows of the packs, distinct words here * places in the window].
    """

    def __init__(
        self, corpus: NumberedCorpus, around: np.ndarray, lengths: np.ndarray, offset: int
    ) -> None:
        self.offset = offset
        self.packs = list(packs(lengths, len(corpus.tagset)))
        around = around[np.concatenate([pack.words for pack in self.packs])]
        words, local = np.unique(around, return_inverse=True)
        word_features = corpus.word_features[words]
        self.features = np.unique(word_features.indices)
        self.word_features = word_features[:, self.features]
        places = around.shape[1]
        columns = (local * places + np.arange(places)).astype(np.int32).ravel()
        ends = np.arange(0, len(columns) + 1, places, dtype=np.int32)
        self.windows = csr_array(
            (np.ones(len(columns), dtype=np.float32), columns, ends),
            shape=(len(around), len(words) * places),
        )
