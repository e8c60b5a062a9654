"""`fgner_tagger`: an encoder and a head. This file has what holds for any source of vectors."""

import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, Optimizer
from torch import Tensor, nn

from ..corpora.docs import to_record
from ..errors import InputError
from ..layers.heads import TagHead
from ..layers.seq2seq import Seq2SeqHead
from ..runtime.device import pick_device
from ..runtime.storage import State
from ..tags.entity import Entity
from ..tags.nesting import NestedTagSet, by_depth
from ..tags.tagset import TagSet
from ..training.optimizer import GroupedAdamW
from ..training.plan import Plan
from ..training.survey import Survey
from ..training.targets import allowed_tags, annotated_types, gold_entities
from ..windows.decoding import decode_entities, read_entities
from ..windows.words import Words
from .finder import Finder
from .handover import Handover


class Tagger(Finder):
    """Subclasses say where the vectors of the words come from."""

    # spaCy's training loop steps only components that say so, and that have a thinc model.
    is_trainable = True
    model: Model
    splits_tokens: bool

    def __init__(
        self,
        name: str,
        *,
        head: TagHead | Seq2SeqHead,
        fresh_rate: float,
        device: str,
        **rest: Any,
    ) -> None:
        super().__init__(name, **rest)
        self.head, self.fresh_rate, self.device = head, fresh_rate, pick_device(device)
        self.network = nn.ModuleDict({"head": head})
        self.handover = Handover()
        self._tagset: TagSet | None = None
        self._optimizer: GroupedAdamW | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self._tagset is None else tuple(self._tagset.labels)

    @property
    def tagset(self) -> TagSet:
        assert self._tagset is not None
        return self._tagset

    def read(self, doc: Doc) -> Words:
        if self._tagset is None:
            raise InputError(f"{self.name} is not trained: call nlp.initialize() or spacy train")
        return Words.from_doc(doc, split=self.splits_tokens)

    def predict(self, docs: Sequence[Doc]) -> list[dict[Entity, float]]:
        words = [self.read(doc) for doc in docs]
        if not any(words):
            return [{} for _ in docs]
        with torch.no_grad():
            scores = self.score_words(docs, words)
            self.handover.give(docs, words, scores)
            return self._decode(scores, words)

    def _decode(self, scores: Tensor, words: Sequence[Words]) -> list[dict[Entity, float]]:
        if isinstance(self.head, TagHead):
            return decode_entities(self.head.crf, scores, words)
        tags, chances = self.head.decode(scores, [n for own in words for n in own.run_lengths()])
        layers = [
            read_entities(self.head.tagset, *layer, words)
            for layer in zip(tags.T.tolist(), chances.T.tolist(), strict=True)
        ]
        return [dict(ChainMap(*found)) for found in zip(*layers, strict=True)]

    def allowed(self, example: Example, gold: list[Entity], length: int) -> Tensor:
        """The targets of the head's loss, a row for each word."""
        annotated = annotated_types(example)
        if isinstance(self.head, TagHead):
            return allowed_tags(self.tagset, gold, length, annotated)
        tagset, depth = self.head.tagset, self.head.depth
        layers = [*by_depth(gold), *[[]] * depth][:depth]
        allowed = [allowed_tags(tagset, layer, length, annotated) for layer in layers]
        return torch.stack([*allowed, allowed_tags(tagset, [], length, None)], dim=1)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        plan: Plan | None = None,
        start: str | Path | None = None,
    ) -> None:
        """A streamed corpus shows `get_examples` only its start, so its `plan` gives the types.

        `start` is a trained pipeline, of any types, whose tagger gives the first weights.
        """
        self.begin_training(nlp)
        survey = plan.survey if plan else Survey.of(to_record(eg.y) for eg in get_examples())
        if not survey.labels:
            raise InputError(f"{self.name}: the training examples hold no entities")
        if self.head.nested:
            tagset: TagSet = NestedTagSet.from_stacks(survey.labels, survey.stacks)
            lost, why = survey.crossing, "cross another, which no stack of tags can hold"
        else:
            tagset = TagSet.from_labels(survey.labels)
            lost, why = survey.inner, "lie inside or across another; nested_crf.cfg learns nesting"
        if lost:
            total = survey.labels.total()
            print(
                f"{self.name} leaves out {lost:,} of {total:,} entities: they {why}.",
                file=sys.stderr,
            )
        self.forget_calibration()
        if start:
            self.start_from(start, tagset)
        else:
            self._build(self.prepare_vectors(survey, get_examples), tagset)
        if isinstance(self.head, TagHead):
            self.head.favour_rare_types(survey.labels)
        self._ready()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        examples = list(examples)
        words = [self.read(example.predicted) for example in examples]
        gold = [gold_entities(*pair) for pair in zip(examples, words, strict=True)]
        unknown = {entity.label for entities in gold for entity in entities} - {*self.tagset.labels}
        if unknown:
            raise InputError(
                f"{self.name} was initialized without the types {sorted(unknown)}; "
                "initialize it on the whole corpus, or pass it the plan under [initialize]"
            )
        self.network.train()
        try:
            loss = self.backpropagate(examples, words, gold, drop) if any(words) else 0.0
        finally:
            self.network.eval()
        losses[self.name] = losses.get(self.name, 0.0) + loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._optimizer is None:
            self._optimizer = GroupedAdamW(self.rate_factors())
        self._optimizer.step(sgd)
        self.forget_calibration()
        # Entering training mode makes encoders drop what they derived from the old weights.
        self.network.train().eval()
        self.model.finish_update(sgd)

    def rate_factors(self) -> Iterator[tuple[Tensor, float]]:
        return self.head.rate_factors(self.fresh_rate)

    def state(self) -> State:
        if self._tagset is None:
            return {}, {}
        return {"tags": self._tagset.tags, "width": self._width}, self.network.state_dict()

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        if settings:
            kind = NestedTagSet if self.head.nested else TagSet
            self._build(settings["width"], kind(settings["tags"]))
            self.network.load_state_dict(tensors, assign=True)
            self._ready()

    def _build(self, width: int, tagset: Any) -> None:
        self._tagset, self._width, self._optimizer = tagset, width, None
        self.head.build(width, tagset)

    def _ready(self) -> None:
        self.network.to(self.device).eval()

    def prepare_vectors(self, survey: Survey, get_examples: Callable[[], Iterable[Example]]) -> int:
        """Set the source of vectors up for training, and return their width."""
        raise NotImplementedError

    def start_from(self, pipeline: str | Path, tagset: TagSet) -> None:
        raise InputError(f"{self.name}: only a tagger with an encoder of its own takes a start")

    def score_words(self, docs: Sequence[Doc], words: Sequence[Words]) -> Tensor:
        """[words of all Docs, tags]."""
        raise NotImplementedError

    def backpropagate(
        self,
        examples: Sequence[Example],
        words: Sequence[Words],
        gold: Sequence[list[Entity]],
        drop: float,
    ) -> float:
        """Add the gradient of the mean loss a word, and return that loss."""
        raise NotImplementedError
