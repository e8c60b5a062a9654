"""Passes the tagger's scores to a later component, without storing them on the Doc."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from torch import Tensor

from ..windows.words import Words


class Handover:
    """Scores are held only while `wanted` says so, and no longer than their Doc lives."""

    def __init__(self) -> None:
        self.wanted: Callable[[], bool] | None = None
        self._held: WeakKeyDictionary[Doc, tuple[list[str], Tensor]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple, dict]:
        return Handover, (), {"wanted": self.wanted}

    def give(self, docs: Sequence[Doc], words: Sequence[Words], scores: Tensor) -> None:
        if self.wanted and self.wanted():
            parts = scores.split(list(map(len, words)))
            for doc, own, part in zip(docs, words, parts, strict=True):
                self._held[doc] = own.texts, part

    def take(self, doc: Doc, words: Words) -> Tensor | None:
        texts, scores = self._held.pop(doc, (None, None))
        return scores if texts == words.texts else None
