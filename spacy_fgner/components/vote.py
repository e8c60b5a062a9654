"""`fgner_vote`: whole pipelines, kept inside one component, that vote on entities."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config, load_config_from_str, load_model, load_model_from_config
from thinc.api import Config
from torch import Tensor

from ..errors import InputError
from ..runtime.load import naming_damage
from ..runtime.storage import State
from ..scoring.examples import in_characters
from ..tags.entity import Entity
from .ballots import Ballot, elect
from .finder import Finder
from .splitting import split_tokens

# The settings that a vote passes on to the components of its members as it loads them.
_PASSED_ON = {
    "fgner_tagger": ("device", "precision"),
    "fgner_knowledge": ("index",),
    "fgner_vote": ("device", "precision", "index"),
}


class Vote(Finder):
    """Each member keeps its own vocabulary and tokenizer, so votes are in character offsets."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        default_confidence: float,
        overrides: dict[str, str | None],
        **rest: Any,
    ) -> None:
        super().__init__(name, **rest)
        if not 0 <= default_confidence <= 1:
            raise InputError(f"default_confidence is {default_confidence}; it must be from 0 to 1")
        self.nlp = nlp
        self.default_confidence = default_confidence
        self.overrides = overrides
        self.members: list[Language] = []
        self._saved_members = 0

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({label for member in self.members for label in _labels(member)}))

    def add_member(self, member: Language) -> None:
        if member.lang != self.nlp.lang:
            raise InputError(f"a member in '{member.lang}' cannot join a vote in '{self.nlp.lang}'")
        self.members.append(member)
        self.__dict__.pop("_tokenize_alike", None)
        self.forget_calibration()

    def predict(self, docs: Sequence[Doc]) -> list[dict[Entity, float]]:
        """The winners in each Doc, in character offsets."""
        if not self.members:
            raise InputError(f"'{self.name}' has no members; make it with `fgner ensemble`")
        alike = self._tokenize_alike
        raw = [not all(alike) and self._is_raw(doc) for doc in docs]
        ballots = []
        for member, same_tokens in zip(self.members, alike, strict=True):
            copies = (
                member.tokenizer(doc.text) if is_raw and not same_tokens else _copy(doc, member)
                for doc, is_raw in zip(docs, raw, strict=True)
            )
            ballots.append([self._ballot(doc) for doc in member.pipe(copies)])
        return [elect(cast, self.default_confidence) for cast in zip(*ballots, strict=True)]

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Ballot]) -> None:
        in_tokens = []
        for doc, winners in zip(docs, results, strict=True):
            split_tokens(doc, {edge for start, end, _ in winners for edge in (start, end)})
            starts = [token.idx for token in doc]
            found = {
                Entity(bisect_left(starts, start), bisect_left(starts, end), label): confidence
                for (start, end, label), confidence in winners.items()
            }
            in_tokens.append(found)
        super().set_annotations(docs, in_tokens)

    @contextmanager
    def memory_zone(self, mem: Any = None) -> Iterator[None]:
        """`nlp.memory_zone` calls this, and would not reach the members' vocabularies otherwise."""
        with ExitStack() as zones:
            for member in self.members:
                zones.enter_context(member.memory_zone())
            yield

    def state(self) -> State:
        return {"members": len(self.members)}, {}

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        self.members = []
        self.__dict__.pop("_tokenize_alike", None)
        self._saved_members = settings["members"]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path)
        for number, member in enumerate(self.members, 1):
            member.to_disk(Path(path, f"member-{number}"))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path)
        for number in range(1, self._saved_members + 1):
            folder = Path(path, f"member-{number}")
            with naming_damage(folder):
                overrides = self._overrides_for(load_config(folder / "config.cfg"))
                self.members.append(load_model(folder, config=overrides))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        members = [(member.config.to_str(), member.to_bytes()) for member in self.members]
        return srsly.msgpack_dumps([super().to_bytes(), members])

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with naming_damage(self.name):
            parts: Any = srsly.msgpack_loads(data)
            own, members = parts
            super().from_bytes(own)
            for config, content in members:
                overrides = self._overrides_for(load_config_from_str(config))
                member = load_model_from_config(load_config_from_str(config, overrides))
                self.members.append(member.from_bytes(content))
        return self

    def _overrides_for(self, member: Config) -> dict[str, Any]:
        return {
            f"components.{name}.{key}": self.overrides[key]
            for name, settings in member["components"].items()
            for key in _PASSED_ON.get(settings["factory"], ())
            if self.overrides[key]
        }

    @cached_property
    def _tokenize_alike(self) -> list[bool]:
        """For each member, whether its tokenizer is this pipeline's, which saves running it."""
        own = _tokenizer_state(self.nlp)
        return [_tokenizer_state(member) == own for member in self.members]

    def _is_raw(self, doc: Doc) -> bool:
        """Whether the tokens are the tokenizer's. A Doc does not record where they came from."""
        if doc.has_unknown_spaces:
            return False
        return [t.orth for t in doc] == [t.orth for t in self.nlp.tokenizer(doc.text)]

    def _ballot(self, doc: Doc) -> Ballot:
        return {
            entity: self.default_confidence if confidence is None else confidence
            for entity, confidence in in_characters(doc).items()
        }


def _labels(member: Language) -> Iterator[str]:
    for name in member.pipe_names:
        if "doc.ents" in member.get_pipe_meta(name).assigns:
            yield from getattr(member.get_pipe(name), "labels", ())


def _tokenizer_state(nlp: Language) -> tuple[dict, bytes]:
    tokenizer: Any = nlp.tokenizer
    return nlp.config["nlp"]["tokenizer"], tokenizer.to_bytes(exclude=["vocab"])


def _copy(doc: Doc, member: Language) -> Doc:
    return Doc(
        member.vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        sent_starts=[token.is_sent_start for token in doc],
    )
