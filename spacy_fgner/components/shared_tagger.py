"""`fgner_tagger` behind a spaCy tok2vec, such as a listener to a stock `transformer`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, set_dropout_rate, torch2xp, xp2torch
from torch import Tensor

from ..runtime.storage import State
from ..tags.entity import Entity
from ..training.survey import Survey
from ..windows.words import Words
from .tagger import Tagger


class SharedTagger(Tagger):
    splits_tokens = False

    def __init__(self, name: str, *, tok2vec: Model, **rest: Any) -> None:
        super().__init__(name, **rest)
        self.model = tok2vec

    def score_words(self, docs: Sequence[Doc], words: Sequence[Words]) -> Tensor:
        return self._score([xp2torch(array) for array in self.model.predict(docs)], words)

    def backpropagate(
        self,
        examples: Sequence[Example],
        words: Sequence[Words],
        gold: Sequence[list[Entity]],
        drop: float,
    ) -> float:
        set_dropout_rate(self.model, drop)
        arrays, backprop = self.model.begin_update([example.predicted for example in examples])
        vectors = [xp2torch(array, requires_grad=True) for array in arrays]
        allowed = torch.cat(
            [
                self.allowed(example, entities, len(own))
                for example, own, entities in zip(examples, words, gold, strict=True)
            ]
        )
        lengths = [
            length
            for own, entities in zip(words, gold, strict=True)
            for length in own.holding(entities).run_lengths()
        ]
        scores = self._score(vectors, words)
        loss = self.head.loss(scores, lengths, allowed.to(self.device)) / len(allowed)
        loss.backward()
        backprop([torch2xp(torch.zeros_like(v) if v.grad is None else v.grad) for v in vectors])
        return loss.item()

    def _score(self, vectors: Sequence[Tensor], words: Sequence[Words]) -> Tensor:
        # A stock transformer gives an empty Doc an array of no width.
        rows = [vector[own.tokens] for vector, own in zip(vectors, words, strict=True) if own]
        return self.head(torch.cat(rows).to(self.device))

    def prepare_vectors(self, survey: Survey, get_examples: Callable[[], Iterable[Example]]) -> int:
        docs = [example.predicted for example in islice(get_examples(), 10)]
        self.model.initialize(X=docs)
        return self.model.predict(docs)[0].shape[1]

    def state(self) -> State:
        settings, tensors = super().state()
        saved = torch.frombuffer(bytearray(self.model.to_bytes()), dtype=torch.uint8)
        return settings, {**tensors, "tok2vec": saved}

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        self.model.from_bytes(tensors.pop("tok2vec").numpy().tobytes())
        super().restore(settings, tensors)
