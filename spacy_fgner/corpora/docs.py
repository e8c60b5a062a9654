"""Records as spaCy's Docs and Examples."""

from collections.abc import Mapping
from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import SPANS_KEY, all_entities
from ..tags.entity import outer_first, outermost
from .record import Record
from .separators import with_separators, without_separators


def to_doc(record: Record, vocab: Vocab) -> Doc:
    record = with_separators(record)
    doc = Doc(vocab, words=record.words, spaces=record.spaces, user_data=to_user_data(record))
    if record.words:
        starts: Any = numpy.full(len(doc), -1)
        starts[record.sentence_starts] = 1
        doc.from_array([SENT_START], starts.astype(numpy.uint64))
    spans = {entity: Span(doc, *entity) for entity in outer_first(record.entities)}
    doc.set_ents([spans[entity] for entity in outermost(spans)])
    doc.spans[SPANS_KEY] = list(spans.values())
    return doc


def to_record(doc: Doc) -> Record:
    record = Record(
        [token.text for token in doc],
        None if doc.has_unknown_spaces else [bool(token.whitespace_) for token in doc],
        [0, *(token.i for token in doc[1:] if token.is_sent_start)],
        outer_first(entity for entity in all_entities(doc) if entity.start < entity.end),
        *from_user_data(doc.user_data),
    )
    return without_separators(record)


def to_example(record: Record, nlp: Language) -> Example:
    """As spacy.Corpus.v1 makes it: on the gold tokens only where the spaces are unknown."""
    reference = to_doc(record, nlp.vocab)
    if record.spaces is not None:
        return Example(nlp.make_doc(reference.text), reference)
    words = with_separators(record).words
    return Example(Doc(nlp.vocab, words=words, spaces=[True] * len(words)), reference)


def to_user_data(record: Record) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if record.id is not None:
        data["id"] = record.id
    if record.annotated is not None:
        data["annotated_types"] = sorted(record.annotated)
    return data


def from_user_data(data: Mapping[Any, Any]) -> tuple[str | None, frozenset[str] | None]:
    """A record's `id` and `annotated`."""
    name, annotated = data.get("id"), data.get("annotated_types")
    return None if name is None else str(name), None if annotated is None else frozenset(annotated)
