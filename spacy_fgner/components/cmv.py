"""`fgner_cmv`: scores each sentence in several windows of its document, and combines them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import torch
import torch.nn.functional as F
from spacy.language import Language
from spacy.tokens import Doc
from torch import Tensor

from ..errors import InputError
from ..layers.crf import CRF
from ..layers.heads import TagHead
from ..tags.entity import Entity
from ..windows.context import MODES, Ring, View
from ..windows.decoding import decode_entities, read_entities
from ..windows.words import Words
from .base import Component
from .encoder_tagger import EncoderTagger

# Windows are scored so many at a time, which keeps memory flat however many a plan has.
_WINDOWS_AT_ONCE = 128
# The weight of log probabilities beside votes: it breaks ties, and is far below a vote.
_TIE_BREAK = 1e-3


class Opinion(NamedTuple):
    """What one view says: [voting words, tags]. `doc` counts within the batch."""

    doc: int
    view: View
    probabilities: Tensor


class ContextVote(Component):
    def __init__(
        self, nlp: Language, name: str, *, tagger: str, mode: str, combine: str, passes: int
    ) -> None:
        super().__init__(name)
        if mode not in MODES or combine not in ("probabilities", "votes") or passes < 1:
            raise InputError(
                f"{name}: mode is one of {', '.join(MODES)}; combine is probabilities or votes; "
                "passes is at least 1"
            )
        found = nlp.get_pipe(tagger) if tagger in nlp.component_names else None
        if not (isinstance(found, EncoderTagger) and isinstance(found.head, TagHead)):
            raise InputError(
                f"{name} must stand after '{tagger}', an fgner_tagger with an encoder of its own "
                "and a softmax or CRF head"
            )
        if "fgner_knowledge" in nlp.pipe_factories.values():
            raise InputError(
                f"{name} cannot follow fgner_knowledge, whose windows hold one sentence"
            )
        self.nlp, self.tagger, self.head = nlp, found, found.head
        self.mode, self.combine, self.passes = mode, combine, passes
        self._legal: CRF | None = None
        found.handover.wanted = self._wants_scores

    @property
    def legal(self) -> CRF:
        """Only the constraints: the probabilities already hold what a CRF head has learned."""
        if self._legal is None or self._legal.tagset is not self.tagger.tagset:
            self._legal = CRF(self.tagger.tagset, learned=False)
        return self._legal

    def _wants_scores(self) -> bool:
        return self.mode in ("spread", "cmv") and self.name in self.nlp.pipe_names

    def predict(self, docs: Sequence[Doc]) -> list[dict[Entity, float]]:
        words = [self.tagger.read(doc) for doc in docs]
        if not any(words):
            return [{} for _ in docs]
        with torch.no_grad():
            probabilities, votes = self._tally(docs, words)
        scores = probabilities.clamp(min=1e-30).log()
        if self.combine == "probabilities":
            return decode_entities(self.legal, scores, words)
        lengths = [length for own in words for length in own.run_lengths()]
        tags = self.legal.decode(votes + _TIE_BREAK * scores, lengths)
        chances = probabilities.gather(1, tags[:, None])[:, 0].clamp(max=1)
        return read_entities(self.tagger.tagset, tags.tolist(), chances.tolist(), words)

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[dict[Entity, float]]) -> None:
        self.tagger.set_annotations(docs, results)

    def _tally(self, docs: Sequence[Doc], words: Sequence[Words]) -> tuple[Tensor, Tensor]:
        """For all words of all Docs: each tag's mean probability, and its votes."""
        lengths = list(map(len, words))
        sums = torch.zeros(sum(lengths), len(self.tagger.tagset), device=self.tagger.device)
        votes = torch.zeros_like(sums)
        own_sums, own_votes = sums.split(lengths), votes.split(lengths)
        for doc, view, probabilities in self.opinions(docs, words):
            rows = torch.arange(view.voting.start, view.voting.stop) % lengths[doc]
            own_sums[doc][rows] += probabilities
            own_votes[doc][rows] += F.one_hot(probabilities.argmax(1), sums.shape[1])
        return sums / votes.sum(1, keepdim=True), votes

    def opinions(self, docs: Sequence[Doc], words: Sequence[Words]) -> Iterator[Opinion]:
        tagger = self.tagger
        rings = {
            number: Ring(tagger.ruler(own), own.sentence_starts(), own.breaks, tagger.window)
            for number, own in enumerate(words)
            if own
        }
        if self.mode in ("spread", "cmv"):
            for number in rings:
                doc, own = docs[number], words[number]
                scores = tagger.handover.take(doc, own)
                scores = tagger.score_words([doc], [own]) if scores is None else scores
                view = View(0, len(own), range(len(own)))
                yield Opinion(number, view, self.head.probabilities(scores, own.run_lengths()))
        views = (
            (n, view) for n, ring in rings.items() for view in ring.views(self.mode, self.passes)
        )
        while batch := list(islice(views, _WINDOWS_AT_ONCE)):
            scored = tagger.score_windows([rings[number].window(view) for number, view in batch])
            for (number, view), scores in zip(batch, scored, strict=True):
                probabilities = self.head.probabilities(scores, rings[number].run_lengths(view))
                voting = slice(view.voting.start - view.start, view.voting.stop - view.start)
                yield Opinion(number, view, probabilities[voting])
