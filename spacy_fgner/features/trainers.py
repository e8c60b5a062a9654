"""The choice between the two trainers, which minimise the same loss."""

from ..layers.crf_chain import packs
from .corpus import NumberedCorpus
from .sentences import fit_starts, partly_joined
from .vectorised import train_vectorised
from .weights import Progress, Recipe, Weights

TRAINERS = ("auto", "vectorised", "crfsuite")


def faster_trainer(corpus: NumberedCorpus) -> str:
    """Compare microseconds an iteration, by formulas fitted to timings on one core.

    crfsuite wins on a few hundred words, and on one very long sentence with few types.
    """
    words, tags = len(corpus.words), len(corpus.tagset)
    steps = sum(len(pack.steps) for pack in packs(corpus.lengths, tags))
    vectorised = 250 + 6 * steps + words * (0.3 + 0.015 * tags)
    crfsuite = words * (1.4 + 0.0018 * tags**2)
    return "vectorised" if corpus.partly_annotated or vectorised <= crfsuite else "crfsuite"


def train(corpus: NumberedCorpus, trainer: str, recipe: Recipe, progress: Progress) -> Weights:
    fit = train_vectorised
    if trainer == "crfsuite":
        # On use only: it brings in scikit-learn, which tagging does not need.
        from .crfsuite import train_crfsuite

        fit = train_crfsuite
    states, transitions = fit(partly_joined(corpus, recipe.join), recipe, progress)
    starts = fit_starts(corpus, recipe.window)
    return Weights(corpus.tagset, corpus.names, states, transitions, starts).pruned()
