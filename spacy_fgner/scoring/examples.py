"""Scores of spaCy's Examples, by character offsets, so that tokenization plays no part."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import all_spans, confidence, source_of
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


def pair_docs(gold: Doc, predicted: Doc, source: str | None = None) -> Pair:
    text, own = gold.text, in_characters(predicted, source)
    found = dict(zip(carry(own, predicted.text, text), own.values(), strict=True))
    return Pair.of(text, in_characters(gold), found, gold.user_data.get("annotated_types"))


def in_characters(doc: Doc, source: str | None = None) -> dict[Entity, float | None]:
    """A Doc's entities, without white space at their edges, and their confidences where known.

    With `source`, only those that this component wrote.
    """
    found = {}
    for span in all_spans(doc):
        text = span.text
        if (visible := text.strip()) and source in (None, source_of(span)):
            start = span.start_char + text.index(visible)
            found[Entity(start, start + len(visible), span.label_)] = confidence(span)
    return found
