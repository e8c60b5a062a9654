"""The spaCy factories. Every `spacy.blank` imports this file, so each imports its code on use."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import registry

# Importing these registers `span._.confidence` and the functions that configs name.
from .. import annotations  # noqa: F401
from . import architectures, knowledge_factory, training_functions  # noqa: F401

SCORER = {"@scorers": "spacy_fgner.Scorer.v1"}
SCORE_WEIGHTS = {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None}
ASSIGNS = ["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"]


@registry.scorers("spacy_fgner.Scorer.v1")
def make_scorer() -> Callable:
    from ..scoring.examples import score_examples

    return score_examples


@Language.factory(
    "fgner_tagger",
    assigns=ASSIGNS,
    default_score_weights=SCORE_WEIGHTS,
    default_config={
        "encoder": {"@architectures": "spacy_fgner.Transformer.v1"},
        "head": {"@architectures": "spacy_fgner.SoftmaxHead.v1"},
        "context": "document",
        "window": 256,
        "fresh_rate": 20.0,
        "device": "auto",
        "precision": "auto",
        "threshold": 0.0,
        "scorer": SCORER,
    },
)
def make_tagger(
    nlp: Language,
    name: str,
    encoder: Any,
    head: Any,
    context: str,
    window: int,
    fresh_rate: float,
    device: str,
    precision: str,
    threshold: float,
    scorer: Callable | None,
) -> Any:
    """The settings are described in docs/tagger.md."""
    from thinc.api import Model

    from .encoder_tagger import EncoderTagger
    from .shared_spans import fit_spans
    from .shared_tagger import SharedTagger

    common = {"head": head, "fresh_rate": fresh_rate, "device": device}
    common |= {"threshold": threshold, "scorer": scorer}
    if isinstance(encoder, Model):
        fit_spans(nlp, encoder)
        return SharedTagger(name, tok2vec=encoder, **common)
    for part in encoder.modules():
        part.vocab = nlp.vocab
    return EncoderTagger(
        name, encoder=encoder, context=context, window=window, precision=precision, **common
    )


@Language.factory(
    "fgner_vote",
    assigns=ASSIGNS,
    default_score_weights=SCORE_WEIGHTS,
    default_config={
        "default_confidence": 0.5,
        "threshold": 0.0,
        "device": None,
        "precision": None,
        "index": None,
        "scorer": SCORER,
    },
)
def make_vote(
    nlp: Language,
    name: str,
    default_confidence: float,
    threshold: float,
    device: str | None,
    precision: str | None,
    index: str | None,
    scorer: Callable | None,
) -> Any:
    """The settings are described in docs/voting.md."""
    from .vote import Vote

    return Vote(
        nlp,
        name,
        default_confidence=default_confidence,
        overrides={"device": device, "precision": precision, "index": index},
        threshold=threshold,
        scorer=scorer,
    )


@registry.misc("spacy_fgner.WordFeatures.v1")
def make_word_features(affixes: Sequence[int] = (2, 3)) -> Callable:
    from ..features.words import word_features

    return partial(word_features, affixes=affixes)


@Language.factory(
    "fgner_crf",
    assigns=ASSIGNS,
    default_score_weights=SCORE_WEIGHTS,
    default_config={
        "features": {"@misc": "spacy_fgner.WordFeatures.v1"},
        "window": 2,
        "c1": 0.4,
        "c2": 0.0,
        "iterations": 100,
        "join": 0.5,
        "trainer": "auto",
        "threshold": 0.0,
        "scorer": SCORER,
    },
)
def make_crf(
    nlp: Language,
    name: str,
    features: Callable,
    window: int,
    c1: float,
    c2: float,
    iterations: int,
    join: float,
    trainer: str,
    threshold: float,
    scorer: Callable | None,
) -> Any:
    """The settings are described in docs/crf.md."""
    from ..features.weights import Recipe
    from .crf import FeatureCRF

    recipe = Recipe(window, c1, c2, iterations, join)
    return FeatureCRF(
        name, features=features, trainer=trainer, recipe=recipe, threshold=threshold, scorer=scorer
    )


@Language.factory(
    "fgner_cmv",
    assigns=ASSIGNS,
    default_config={
        "tagger": "fgner_tagger",
        "mode": "spread",
        "combine": "probabilities",
        "passes": 2,
    },
)
def make_cmv(nlp: Language, name: str, tagger: str, mode: str, combine: str, passes: int) -> Any:
    """The settings are described in docs/context.md."""
    from .cmv import ContextVote

    return ContextVote(nlp, name, tagger=tagger, mode=mode, combine=combine, passes=passes)
