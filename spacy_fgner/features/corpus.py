"""A training corpus as arrays of numbers, a few bytes for each word."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from spacy.training import Example

from ..tags.entity import inner_offsets, outermost
from ..tags.schemes import entities_to_tags
from ..tags.tagset import TagSet
from ..training.targets import annotated_types, gold_entities
from ..windows.words import Words
from .words import EDGE_WORD, Features, features_of


@dataclass
class NumberedCorpus:
    """words, tags: a number for each word of the corpus. lengths: those of its sentences.
    word_features: [distinct words, features], with the names of the features in `names`.
    unknown: bool [kinds of annotation, tags], the tags that a word outside every entity may have.
    kinds: for each word, its row of `unknown`. Row 0, for full annotation, allows only `O`.
    entities, left_out: how many the corpus has, and how many of them flat tags cannot hold.
    """

    tagset: TagSet
    words: np.ndarray
    tags: np.ndarray
    lengths: np.ndarray
    word_features: csr_array
    names: list[str]
    unknown: np.ndarray
    kinds: np.ndarray
    entities: int
    left_out: int

    @classmethod
    def from_examples(cls, examples: Iterable[Example], features: Features) -> "NumberedCorpus":
        word_ids, tag_ids = {EDGE_WORD: 0}, {"O": 0}
        kind_ids: dict[frozenset[str] | None, int] = {None: 0}
        words, tags, lengths, kinds = (array("i") for _ in range(4))
        entities = kept = 0
        for example in examples:
            own = Words.from_doc(example.predicted)
            gold = gold_entities(example, own)
            flat = outermost(gold)
            entities, kept = entities + len(gold), kept + len(flat)
            inside = inner_offsets(flat)
            starts = [start for start in own.sentence_starts() if start not in inside]
            lengths.extend(end - start for start, end in pairwise(starts))
            words.extend(_numbers(own.texts, word_ids))
            tags.extend(_numbers(entities_to_tags(flat, len(own), "IOB2"), tag_ids))
            annotated = annotated_types(example)
            kind = None if annotated is None else frozenset(annotated)
            kinds.extend(_numbers([kind], kind_ids) * len(own))

        feature_ids: dict[str, int] = {}
        columns, ends = array("i"), array("i", [0])
        for word in word_ids:
            columns.extend(_numbers(features_of(word, features), feature_ids))
            ends.append(len(columns))
        tagset = TagSet(tag_ids)
        unknown = [tagset.unknown(tagset.labels if kind is None else kind) for kind in kind_ids]
        return cls(
            tagset=tagset,
            words=np.array(words),
            tags=np.array(tags),
            lengths=np.array(lengths),
            word_features=csr_array((np.ones(len(columns), dtype=np.float32), columns, ends)),
            names=list(feature_ids),
            unknown=np.array(unknown),
            kinds=np.array(kinds),
            entities=entities,
            left_out=entities - kept,
        )

    @property
    def partly_annotated(self) -> bool:
        return bool(self.unknown[:, 1:].any())

    def allowed(self, words: np.ndarray) -> np.ndarray:
        """The tags that agree with the labels at these places of the corpus, [words, tags]."""
        tags = self.tags[words]
        allowed = self.unknown.take(np.where(tags == 0, self.kinds[words], 0), axis=0)
        allowed[:, 0] = False
        allowed[np.arange(len(tags)), tags] = True
        return allowed


def _numbers(items: Iterable, known: dict) -> list[int]:
    return [known.setdefault(item, len(known)) for item in items]
