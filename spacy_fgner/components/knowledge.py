"""`fgner_knowledge`: retrieves passages for each sentence, for the tagger to read after it."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ..annotations import all_spans
from ..errors import InputError
from ..knowledge.backend import Index
from ..knowledge.budget import LEAST_TEXT, fit
from ..knowledge.embedded import EmbeddedIndex
from ..knowledge.glossary import type_in_words
from ..knowledge.locations import absolute, open_index, packed_files
from ..knowledge.retriever import Found, Named, Retriever
from ..knowledge.terms import fold
from ..runtime.storage import State
from ..windows.plan import GUESS_MARGIN
from ..windows.tails import set_passages
from .base import Component
from .encoder_tagger import EncoderTagger
from .tagger import Tagger

# Training sentences whose passages are remembered, at about 1 KB each.
CACHED_SENTENCES = 200_000
_RECENT_SENTENCES = 500

Sentences = list[dict[str, Any]]


@dataclass(frozen=True)
class Settings:
    """Described in docs/knowledge.md."""

    budget: float
    min_budget: int
    related: int
    drop_share: float
    swap_share: float
    invent_share: float
    seed: int
    timeout: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 0 and name != "seed":
                raise InputError(f"{name} is {value}; it cannot be negative")
        if self.drop_share + self.swap_share > 1:
            raise InputError("drop_share and swap_share add up to more than 1")
        if not self.timeout:
            raise InputError("timeout is 0; give it in seconds")


class _Sentence(NamedTuple):
    doc: int
    start: int
    end: int
    text: str
    budget: int


class Knowledge(Component):
    """`location` names an index outside the pipeline. Without it, the pipeline holds its own."""

    def __init__(self, nlp: Language, name: str, location: str | None, settings: Settings) -> None:
        super().__init__(name)
        self.nlp, self.location, self.settings = nlp, location, settings
        self._stop_words = frozenset(map(fold, nlp.Defaults.stop_words))
        self._random = Random(settings.seed)
        # Format 1 did not link a name to its passage, so a tagger saved then must get no names.
        self._gives_names = True
        self._adopt(open_index(location, settings.timeout) if location else None)

    def use(self, source: str | Path) -> None:
        """Change to another index or source. A small one is then saved with the pipeline."""
        self._adopt(open_index(source, self.settings.timeout, pack=True))
        self.location = None if packed_files(self.index) else absolute(source)
        self.nlp.get_pipe_config(self.name)["index"] = self.location

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        source: str | Path | None = None,
    ) -> None:
        self.nlp = nlp or self.nlp
        self._tagger()
        self._gives_names = True
        if source and self.location and absolute(source) != absolute(self.location):
            raise InputError(f"{self.name}: has both an index and a source to initialize from")
        if source:
            self.use(source)
        self._retriever()

    def predict(self, docs: Sequence[Doc]) -> list[Sentences]:
        retriever = self._retriever()
        return self._annotations(docs, lambda sentences: retriever([s.text for s in sentences]))

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Sentences]) -> None:
        for doc, sentences in zip(docs, results, strict=True):
            set_passages(doc, sentences)

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        """Learns nothing, but gives the tagger's examples their passages: not always the right."""
        examples = list(examples)
        docs = [example.predicted for example in examples]

        def retrieve(sentences: list[_Sentence]) -> list[Found]:
            found = map(self._spoil, self._cached([sentence.text for sentence in sentences]))
            return [
                self._with_invented(own, sentence.text, examples[sentence.doc].reference)
                for own, sentence in zip(found, sentences, strict=True)
            ]

        self.set_annotations(docs, self._annotations(docs, retrieve))
        return {} if losses is None else losses

    def state(self) -> State:
        files = {} if self.location else packed_files(self.index)
        arrays = {name: numpy.frombuffer(content, numpy.uint8) for name, content in files.items()}
        tensors = {name: torch.tensor(array) for name, array in arrays.items()}
        return {"names": self._gives_names}, tensors

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        self._gives_names = settings.get("names", False)
        if tensors and not self.location:
            self._adopt(EmbeddedIndex({name: t.numpy().tobytes() for name, t in tensors.items()}))

    def _adopt(self, index: Index | None) -> None:
        self.index = index
        self._cache: OrderedDict[str, Found] = OrderedDict()
        self._recent: deque[Found] = deque(maxlen=_RECENT_SENTENCES)

    def _retriever(self) -> Retriever:
        if self.index is None:
            raise InputError(
                f"{self.name} has no index: set `index`, or initialize with a `source`"
            )
        return Retriever(self.index, self._stop_words, self.settings.related)

    def _tagger(self) -> EncoderTagger:
        """Looked up at each use, since it is added to the pipeline after this component."""
        later = [component for _, component in self.nlp.components]
        del later[: later.index(self) + 1 if self in later else 0]
        tagger = next((component for component in later if isinstance(component, Tagger)), None)
        if tagger is None:
            raise InputError(f"{self.name} needs an fgner_tagger after it in the pipeline")
        if not isinstance(tagger, EncoderTagger):
            raise InputError(
                f"{self.name}: {tagger.name} runs behind a shared transformer or tok2vec, "
                "which cannot read passages; give it an encoder of its own"
            )
        return tagger

    def _annotations(
        self, docs: Sequence[Doc], retrieve: Callable[[list[_Sentence]], list[Found]]
    ) -> list[Sentences]:
        tagger = self._tagger()
        sentences = [self._sentences(number, doc, tagger) for number, doc in enumerate(docs)]
        found = iter(retrieve([s for own in sentences for s in own if s.budget >= LEAST_TEXT]))

        def passages(budget: int) -> list[dict[str, str]]:
            fitted = fit(next(found), budget, tagger.encoder.sizes) if budget >= LEAST_TEXT else []
            if self._gives_names:
                return fitted
            return [{"title": passage["title"], "text": passage["text"]} for passage in fitted]

        return [
            [{"start": s.start, "end": s.end, "passages": passages(s.budget)} for s in own]
            for own in sentences
        ]

    def _sentences(self, number: int, doc: Doc, tagger: EncoderTagger) -> list[_Sentence]:
        words, text, sentences = tagger.read(doc), doc.text, []
        ruler = tagger.ruler(words)
        for first, stop in pairwise(words.sentence_starts()):
            span = doc[words.tokens[first] : words.tokens[stop - 1] + 1]
            start, end, pieces = span.start_char, span.end_char, ruler.pieces(first, stop)
            wanted = max(int(self.settings.budget * pieces), self.settings.min_budget)
            # The tagger would cut off whatever its window has no room for.
            room = tagger.window - pieces - 2 * GUESS_MARGIN
            sentences.append(_Sentence(number, start, end, text[start:end], min(wanted, room)))
        return sentences

    def _cached(self, texts: list[str]) -> list[Found]:
        cache = self._cache
        if new := [text for text in dict.fromkeys(texts) if text not in cache]:
            cache.update(zip(new, self._retriever()(new), strict=True))
        found = [cache[text] for text in texts]
        for text in texts:
            cache.move_to_end(text)
        while len(cache) > CACHED_SENTENCES:
            cache.popitem(last=False)
        return found

    def _spoil(self, found: Found) -> Found:
        """Now and then nothing, or another sentence's passages, so the tagger learns to doubt."""
        lot = self._random.random()
        other = self._random.choice(self._recent) if self._recent else Found()
        self._recent.append(found)
        if lot < self.settings.drop_share:
            return Found()
        return other if lot < self.settings.drop_share + self.settings.swap_share else found

    def _with_invented(self, found: Found, sentence: str, gold: Doc) -> Found:
        """Glossary lines made up for some mentions, so the tagger learns to follow a user's."""
        lines = [
            Named(span.text, type_in_words(span.label_), span.text)
            for span in all_spans(gold)
            if span.text in sentence and self._random.random() < self.settings.invent_share
        ]
        return found._replace(named=[*lines, *found.named])
