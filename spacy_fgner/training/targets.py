"""From a gold Example to what a loss needs."""

from collections.abc import Collection, Iterable

import numpy
import torch
from spacy.attrs import ORTH
from spacy.training import Example
from torch import Tensor

from ..annotations import all_entities
from ..tags.entity import Entity
from ..tags.tagset import TagSet
from ..windows.words import Words


def gold_entities(example: Example, words: Words) -> list[Entity]:
    """The reference's entities, in offsets of the `words` of the predicted Doc.

    An entity that misses the predicted token boundaries grows to them.
    """
    entities = all_entities(example.reference)
    if not numpy.array_equal(example.x.to_array(ORTH), example.y.to_array(ORTH)):
        aligned = example.alignment.y2x
        covered = [(aligned[start:end], label) for start, end, label in entities]
        entities = [Entity(int(x[0]), int(x[-1]) + 1, label) for x, label in covered if len(x)]
    return words.from_tokens(entities)


def annotated_types(example: Example) -> Collection[str] | None:
    return example.reference.user_data.get("annotated_types")


def allowed_tags(
    tagset: TagSet, entities: Iterable[Entity], length: int, annotated: Collection[str] | None
) -> Tensor:
    """Which tags agree with the labels, as booleans [words, tags].

    One tag a word, unless only the `annotated` types were labelled: then a word outside every
    entity may be of any other type.
    """
    gold = torch.tensor(tagset.encode(entities, length), dtype=torch.long)
    allowed = torch.zeros(length, len(tagset), dtype=torch.bool)
    allowed[torch.arange(length), gold] = True
    if annotated is not None:
        allowed[gold == 0] = torch.tensor(tagset.unknown(frozenset(annotated)))
    return allowed
