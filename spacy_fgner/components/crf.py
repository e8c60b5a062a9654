"""`fgner_crf`: a CRF over word features, fitted to the whole corpus in `initialize`."""

import sys
from collections.abc import Callable, Iterable, Sequence
from time import monotonic
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import resolve_dot_names
from torch import Tensor

from ..errors import InputError
from ..features.corpus import NumberedCorpus
from ..features.model import FeatureModel
from ..features.trainers import TRAINERS, faster_trainer, train
from ..features.weights import FeatureWeight, Recipe, Weights
from ..features.words import Features
from ..runtime.storage import State
from ..tags.entity import Entity
from ..windows.words import Words
from .finder import Finder

# Progress is shown at every tenth iteration, and sooner where that would be a longer wait.
_QUIET_SECONDS = 15


class FeatureCRF(Finder):
    # The Docs of a larger batch live long enough to set off full garbage collections.
    batch_tokens = 7_000

    def __init__(
        self,
        name: str,
        *,
        features: Features,
        trainer: str,
        recipe: Recipe,
        **rest: Any,
    ) -> None:
        super().__init__(name, **rest)
        if trainer not in TRAINERS:
            raise InputError(f"{name}: trainer is '{trainer}'; choose {', '.join(TRAINERS)}")
        if min(recipe) < 0 or recipe.iterations < 1:
            raise InputError(f"{name}: iterations must be 1 or more, and no setting below 0")
        self.features, self.trainer, self.recipe = features, trainer, recipe
        # The loss after each iteration of the last fit, penalties included.
        self.losses: list[float] = []
        self._model: FeatureModel | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self._model is None else tuple(self._model.weights.tagset.labels)

    def predict(self, docs: Sequence[Doc]) -> list[dict[Entity, float]]:
        return self._trained().predict([Words.from_doc(doc) for doc in docs])

    def strongest_features(self, top: int = 10) -> dict[str, list[FeatureWeight]]:
        """For each type, the features with the highest weights."""
        return self._trained().weights.strongest(top)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: str | None = None,
    ) -> None:
        """Fit the weights.

        A streamed run shows `get_examples` only its start, so `corpus` names a reader's section.
        A loaded pipeline still names its old corpus, and is fitted anew to `get_examples`.
        """
        self.begin_training(nlp)
        if nlp is not None and self._model is None:
            if corpus is not None:
                (reader,) = resolve_dot_names(nlp.config.interpolate(), [corpus])
                return self._fit(reader(nlp))
            if nlp.config["training"]["max_epochs"] == -1:
                raise InputError(
                    f"{self.name}: with max_epochs = -1 it would see only 100 examples; "
                    f"set corpus = 'corpora.train' under [initialize.components.{self.name}]"
                )
        self._fit(get_examples())

    def state(self) -> State:
        return ({}, {}) if self._model is None else self._model.weights.state()

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        if settings:
            self._model = FeatureModel(Weights.from_state(settings, tensors), self.features)

    def _trained(self) -> FeatureModel:
        if self._model is None:
            raise InputError(f"{self.name} is not trained: call nlp.initialize() or spacy train")
        return self._model

    def _fit(self, examples: Iterable[Example]) -> None:
        corpus = NumberedCorpus.from_examples(examples, self.features)
        if not corpus.entities:
            raise InputError(f"{self.name}: the training examples hold no entities")
        trainer = faster_trainer(corpus) if self.trainer == "auto" else self.trainer
        self._say(
            f"{len(corpus.words):,} words, {len(corpus.tagset.labels)} types, "
            f"{len(corpus.names):,} features; the {trainer} trainer"
        )
        if corpus.left_out:
            self._say(
                f"flat tags leave out {corpus.left_out:,} of {corpus.entities:,} entities, "
                "which lie inside or across another"
            )
        self.losses = []
        self.forget_calibration()
        started = shown = monotonic()

        def progress(iteration: int, loss: float) -> None:
            nonlocal shown
            self.losses.append(loss)
            if monotonic() - shown > _QUIET_SECONDS:
                shown = monotonic()
                of = self.recipe.iterations
                self._say(
                    f"iteration {iteration} of {of}, loss {loss:.1f}, {shown - started:.0f} s"
                )

        self._model = FeatureModel(train(corpus, trainer, self.recipe, progress), self.features)

    def _say(self, line: str) -> None:
        print(f"{self.name}: {line}", file=sys.stderr)
