"""The choice between the two trainers, which minimise the same loss."""

from .corpus import NumberedCorpus
from .vectorised import train_vectorised
from .weights import Progress, Recipe, Weights

TRAINERS = ("auto", "vectorised", "crfsuite")


def faster_trainer(corpus: NumberedCorpus) -> str:
    return "vectorised"


def train(corpus: NumberedCorpus, trainer: str, recipe: Recipe, progress: Progress) -> Weights:
    if trainer == "vectorised":
        return train_vectorised(corpus, recipe, progress)
    # On use only: it brings in scikit-learn, which takes a second.
    from .crfsuite import train_crfsuite

    return train_crfsuite(corpus, recipe, progress)
