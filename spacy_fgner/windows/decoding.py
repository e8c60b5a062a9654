"""From tag scores to entities with confidences."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor

from ..layers.crf import CRF
from ..tags.entity import Entity
from ..tags.tagset import TagSet
from .words import Words


def decode_entities(crf: CRF, scores: Tensor, words: Sequence[Words]) -> list[dict[Entity, float]]:
    """Each Doc's entities in token offsets. `scores` has a row for every word of every Doc.

    An entity's confidence is the lowest marginal among the tags of its words.
    """
    lengths = [length for doc_words in words for length in doc_words.run_lengths()]
    tags, chances = (array.tolist() for array in crf.decode_with_marginals(scores, lengths))
    return read_entities(crf.tagset, tags, chances, words)


def read_entities(
    tagset: TagSet, tags: Sequence[int], chances: Sequence[float], words: Sequence[Words]
) -> list[dict[Entity, float]]:
    """The same, from a chosen tag and its probability for every word."""
    results = []
    offset = 0
    for doc_words in words:
        found = {}
        for run_start, run_end in pairwise(doc_words.breaks):
            first = offset + run_start
            for start, end, label in tagset.entities(tags[first : offset + run_end]):
                entity = Entity(run_start + start, run_start + end, label)
                found[entity] = min(chances[first + start : first + end])
        results.append(doc_words.to_tokens(found))
        offset += len(doc_words)
    return results
