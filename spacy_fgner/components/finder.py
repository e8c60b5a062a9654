"""What the components that find entities share: calibrated confidences and a threshold."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ..annotations import set_entities
from ..errors import InputError
from ..runtime.storage import State
from ..scoring.calibration import Calibration, Outcome
from ..scoring.examples import pair_docs
from ..tags.entity import Entity
from ..training.command_line import refuse_unread_overrides
from .base import Component

_CALIBRATE = {"@callbacks": "spacy_fgner.Calibrate.v1"}


class Finder(Component):
    """Predicts, for each Doc, entities in token offsets with raw confidences.

    Whatever changes the weights calls `forget_calibration`.
    """

    def __init__(self, name: str, *, threshold: float, scorer: Callable | None) -> None:
        super().__init__(name, scorer)
        if not 0 <= threshold <= 1:
            raise InputError(f"{name}: threshold is {threshold}; it must be from 0 to 1")
        self.threshold = threshold
        self.calibration: Calibration | None = None
        self._outcomes: list[Outcome] = []
        self._calibration_follows = False

    def begin_training(self, nlp: Language | None) -> None:
        """`initialize` calls this first, before any download and before spaCy clears its output."""
        if nlp is not None:
            refuse_unread_overrides(nlp.config)
            self._calibration_follows = nlp.config["training"]["before_to_disk"] == _CALIBRATE

    @property
    def source(self) -> str:
        """Signs its entities. The name alone would let one model erase another pipeline's."""
        return f"{self.name}:{zlib.crc32(repr(self.labels).encode())}"

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[dict[Entity, float]]) -> None:
        source = self.source
        # The threshold is meant for calibrated confidences, and they are fitted to all entities.
        threshold = 0 if self._calibration_follows and not self.calibration else self.threshold
        for doc, found in zip(docs, results, strict=True):
            if self.calibration:
                found = {entity: self.calibration(raw) for entity, raw in found.items()}
            if threshold:
                found = {entity: own for entity, own in found.items() if own >= threshold}
            set_entities(doc, found, source)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Also notes how raw confidences fared, so that `calibrate` needs no pass of its own."""
        examples = list(examples)
        if self.calibration is None:
            source = self.source
            pairs = (pair_docs(eg.reference, eg.predicted, source) for eg in examples)
            self._outcomes = [outcome for pair in pairs for outcome in pair.outcomes()]
        return self.scorer(examples, **kwargs) if self.scorer else {}

    def calibrate(self) -> None:
        """Fit confidences to the examples of the last `nlp.evaluate` since the weights changed."""
        if self._outcomes:
            self.calibration, self._outcomes = Calibration.fit(self._outcomes), []

    def forget_calibration(self) -> None:
        self.calibration, self._outcomes = None, []

    def _whole_state(self) -> State:
        settings, tensors = self.state()
        return {**settings, "calibration": self.calibration}, tensors

    def _restore_whole(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        self.forget_calibration()
        self._calibration_follows = False
        if line := settings.pop("calibration", None):
            self.calibration = Calibration(*line)
        self.restore(settings, tensors)


def calibrate(nlp: Any) -> Any:
    """For `[training.before_to_disk]`, which follows each scoring on dev."""
    for _, component in nlp.pipeline:
        if isinstance(component, Finder):
            component.calibrate()
    return nlp
