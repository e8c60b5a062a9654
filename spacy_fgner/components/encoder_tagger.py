"""`fgner_tagger` with an encoder of its own, which reads windows of each Doc."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import noop
from torch import Tensor

from ..errors import InputError
from ..layers.encoder import Encoder
from ..layers.heads import TagHead
from ..runtime.device import pick_precision
from ..runtime.load import load_pipeline
from ..runtime.storage import State
from ..tags.entity import Entity, inner_offsets, outermost
from ..tags.tagset import TagSet
from ..training.survey import Survey
from ..windows.batches import batch_by_pieces, encode, score_windows
from ..windows.plan import Ruler, Window, document_windows, sentence_windows
from ..windows.tails import get_passages, with_tails
from ..windows.words import Words
from .tagger import Tagger

# Pieces in a batch. A CPU is fastest while a batch fits its cache; a GPU wants large ones.
BATCH_PIECES = {"cpu": 1024, "cuda": 16_384}


class EncoderTagger(Tagger):
    splits_tokens = True

    def __init__(
        self, name: str, *, encoder: Encoder, context: str, window: int, precision: str, **rest: Any
    ) -> None:
        super().__init__(name, **rest)
        if context not in ("document", "sentence"):
            raise InputError(f"{name}: context is '{context}'; choose document or sentence")
        if window < 64:
            raise InputError(f"{name}: window is {window}; it needs at least 64 pieces")
        self.encoder = self.network["encoder"] = encoder
        self.context, self._window = context, window
        self.precision = pick_precision(self.device, precision)
        self.batch_pieces = BATCH_PIECES.get(self.device.type, BATCH_PIECES["cpu"])
        self.model = noop()

    @property
    def window(self) -> int:
        return min(self._window, self.encoder.max_pieces)

    def ruler(self, words: Words) -> Ruler:
        return Ruler(words.texts, self.encoder.sizes(words.texts))

    def windows(self, doc: Doc, words: Words, sentence_starts: list[int]) -> list[Window]:
        """Windows whose kept words are those of the Doc, in order."""
        ruler = self.ruler(words)
        has_passages = get_passages(doc) is not None
        if self.context == "document" and not has_passages:
            return document_windows(ruler, sentence_starts, self.window, self.window // 10)
        windows = sentence_windows(ruler, sentence_starts, words.breaks, self.window)
        if has_passages:
            return with_tails(windows, doc, words, self.encoder.sizes, self.window)
        return windows

    def score_windows(self, windows: Sequence[Window]) -> list[Tensor]:
        return score_windows(self.encoder, self.head, windows, self.batch_pieces)

    def score_words(self, docs: Sequence[Doc], words: Sequence[Words]) -> Tensor:
        windows = [
            window
            for doc, own in zip(docs, words, strict=True)
            for window in self.windows(doc, own, own.sentence_starts())
        ]
        return torch.cat(self.score_windows(windows))

    def backpropagate(
        self,
        examples: Sequence[Example],
        words: Sequence[Words],
        gold: Sequence[list[Entity]],
        drop: float,
    ) -> float:
        lessons = [
            x for args in zip(examples, words, gold, strict=True) for x in self._teach(*args)
        ]
        count, total = sum(map(len, words)), 0.0
        # Twice the budget: most steps then need one pass, and each pass writes every gradient.
        for indices in batch_by_pieces([lesson[0] for lesson in lessons], 2 * self.batch_pieces):
            windows, runs, allowed = zip(*(lessons[index] for index in indices), strict=True)
            scores = self.head(encode(self.encoder, windows))
            lengths = [length for own in runs for length in own]
            loss = self.head.loss(scores, lengths, torch.cat(allowed).to(self.device)) / count
            loss.backward()
            total += loss.item()
        return total

    def _teach(
        self, example: Example, words: Words, gold: list[Entity]
    ) -> Iterator[tuple[Window, list[int], Tensor]]:
        """Each window, with the lengths of its tag sequences and its allowed tags."""
        allowed = self.allowed(example, gold, len(words))
        words, around = words.holding(gold), inner_offsets(outermost(gold))
        breaks = words.breaks
        starts = [word for word in words.sentence_starts() if word not in around]
        windows = self.windows(example.predicted, words, starts)
        edges = [0]
        for window in windows:
            edges.append(edges[-1] + len(window.kept))
            # Only a sentence longer than a window is cut inside an entity. Its halves would be
            # illegal sequences, so they teach nothing.
            if entity := around.get(edges[-1]):
                allowed[entity.start : entity.end] = True
        for window, (start, end) in zip(windows, pairwise(edges), strict=True):
            inner = breaks[bisect_right(breaks, start) : bisect_left(breaks, end)]
            yield window, [b - a for a, b in pairwise([start, *inner, end])], allowed[start:end]

    def prepare_vectors(self, survey: Survey, get_examples: Callable[[], Iterable[Example]]) -> int:
        self.encoder.prepare(survey.characters)
        return self.encoder.width

    def start_from(self, pipeline: str | Path, tagset: TagSet) -> None:
        other = only_tagger(load_pipeline(pipeline), str(pipeline))
        try:
            self.encoder.restore(other.encoder.settings())
            self.encoder.load_state_dict(other.encoder.state_dict())
        except (KeyError, ValueError, RuntimeError) as error:
            raise InputError(
                f"{pipeline}: has another kind of encoder than this config, or an optimized one"
            ) from error
        self._build(self.encoder.width, tagset)
        if isinstance(self.head, TagHead) and isinstance(other.head, TagHead):
            self.head.scores.inherit(other.head.scores)

    def rate_factors(self) -> Iterator[tuple[Tensor, float]]:
        yield from self.encoder.rate_factors(self.fresh_rate)
        yield from super().rate_factors()

    def state(self) -> State:
        settings, tensors = super().state()
        return settings and {**settings, "encoder": self.encoder.settings()}, tensors

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        if settings:
            self.encoder.restore(settings["encoder"])
        super().restore(settings, tensors)

    def _ready(self) -> None:
        self.encoder.use_precision(self.precision)
        super()._ready()


def only_tagger(nlp: Language, origin: str) -> EncoderTagger:
    taggers = [part for _, part in nlp.pipeline if isinstance(part, EncoderTagger)]
    if len(taggers) != 1:
        raise InputError(f"{origin}: needs one fgner_tagger with an encoder of its own")
    return taggers[0]
