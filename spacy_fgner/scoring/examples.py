"""Scores of spaCy's Examples, by character offsets, so that tokenization plays no part."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import all_spans
from ..tags.entity import Entity
from .metrics import Tally
from .offsets import carry
from .pair import Pair


def score_examples(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """The scorer of every component: micro, macro and per-type scores, nested entities included."""
    tally = Tally()
    for example in examples:
        pair = pair_docs(example.reference, example.predicted)
        tally.add(pair.gold, pair.predicted)
    return tally.scores()


def pair_docs(gold: Doc, predicted: Doc) -> Pair:
    text = gold.text
    return Pair.of(
        text,
        carry(_in_characters(gold), text, text),
        carry(_in_characters(predicted), predicted.text, text),
        gold.user_data.get("annotated_types"),
    )


def _in_characters(doc: Doc) -> list[Entity]:
    return [Entity(s.start_char, s.end_char, s.label_) for s in all_spans(doc) if len(s)]
