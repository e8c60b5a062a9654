"""Training through sklearn-crfsuite. Only its weights are kept."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite
import sklearn_crfsuite
from scipy.sparse import csr_array

from ..errors import InputError
from .corpus import NumberedCorpus
from .weights import Fitted, Progress, Recipe
from .words import contexts


def train_crfsuite(corpus: NumberedCorpus, recipe: Recipe, progress: Progress) -> Fitted:
    if corpus.partly_annotated:
        raise InputError(
            "the crfsuite trainer cannot learn from partly annotated data; choose vectorised"
        )

    class Reporting(pycrfsuite.Trainer):
        def message(self, message: str) -> None:
            if self.logparser.feed(message) == "iteration":
                last = self.logparser.last_iteration
                progress(last["num"], last["loss"])

    with TemporaryDirectory() as folder:
        model = sklearn_crfsuite.CRF(
            algorithm="lbfgs",
            c1=recipe.c1,
            c2=recipe.c2,
            max_iterations=recipe.iterations,
            all_possible_transitions=True,
            model_filename=str(Path(folder, "model")),
            trainer_cls=Reporting,
        )
        tags = np.split(corpus.tags, corpus.lengths.cumsum()[:-1])
        model.fit(_attributes(corpus, recipe.window), (list(map(str, own)) for own in tags))
        by_state, by_step = model.state_features_, model.transition_features_
        model.tagger_.close()

    count, places = len(corpus.tagset), 2 * recipe.window + 1
    attribute, tag = np.array(list(by_state), dtype=np.int64).reshape(-1, 2).T
    states = csr_array(
        (list(by_state.values()), (attribute // places, attribute % places * count + tag)),
        shape=(len(corpus.names), places * count),
        dtype=np.float32,
    )
    transitions = np.zeros((count, count), dtype=np.float32)
    for (before, after), weight in by_step.items():
        transitions[int(before), int(after)] = weight
    return states, transitions


def _attributes(corpus: NumberedCorpus, window: int) -> Iterator[list[list[str]]]:
    """Numbers stand for names: crfsuite hands weights back as text, which odd words would break."""
    places, matrix = 2 * window + 1, corpus.word_features
    names = [
        [[str(feature * places + place) for feature in own.tolist()] for place in range(places)]
        for own in np.split(matrix.indices, matrix.indptr[1:-1])
    ]
    around = contexts(corpus.words, corpus.lengths, window)
    for sentence in np.split(around, corpus.lengths.cumsum()[:-1]):
        yield [
            [name for place, word in enumerate(row) for name in names[word][place]]
            for row in sentence.tolist()
        ]
