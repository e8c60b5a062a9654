"""The words that a model reads, which do not depend on how the text was tokenized.

A corpus has `hip-hop` as one token where spaCy makes three. Models read both as three words, so
one trained on pre-split tokens sees the same input in raw text.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..tags.entity import Entity, inner_offsets

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|\S")
# An empty line, as a converted corpus has between its sentences, or the TAB between two cells.
_BREAK = re.compile(r"\n[^\n]*\n|\u2029|\A *\t[^\n]*\Z")
_LIST_ITEM_WORDS = 5
_STOPS = frozenset(".!?。！？")
_CLOSERS = frozenset(".!?。！？)]”’」』）")


@dataclass(slots=True)
class Words:
    """The words of one Doc; white space is none.

    tokens: for each word, the index of the token that it is part of.
    breaks: the words that follow an empty line, a TAB or an item of a list; 0 first and the
        number of words last. No entity crosses a break.
    line_starts: the words that follow a single line break.
    """

    texts: list[str]
    tokens: list[int]
    breaks: list[int]
    line_starts: list[int]

    @classmethod
    def from_doc(cls, doc: Doc, *, split: bool = True) -> "Words":
        """With `split` off, words are whole tokens, for encoders that give one vector a token."""
        strings = doc.vocab.strings
        texts: list[str] = []
        tokens: list[int] = []
        breaks, line_starts = {0}, []
        for index, orth in enumerate(doc.to_array(ORTH).tolist()):
            text = strings[orth]
            parts = _split_token(text)
            if not parts:
                if _BREAK.search(text):
                    breaks.add(len(texts))
                elif "\n" in text:
                    line_starts.append(len(texts))
            elif len(parts) == 1 or not split:
                texts.append(text)
                tokens.append(index)
            else:
                texts += parts
                tokens += [index] * len(parts)
        breaks.add(len(texts))
        if line_starts:
            breaks.update(_list_items(breaks, line_starts))
        return cls(texts, tokens, sorted(breaks), line_starts)

    def __len__(self) -> int:
        return len(self.texts)

    def run_lengths(self) -> list[int]:
        """The lengths of the runs between breaks. Each run is decoded as one tag sequence."""
        return [end - start for start, end in pairwise(self.breaks)]

    def sentence_starts(self) -> list[int]:
        """The breaks, and guesses between them. Guesses shape windows, and never cut an entity."""
        texts, tokens = self.texts, self.tokens
        starts = {*self.breaks, *self.line_starts}
        start = 1
        for stop in [index for index, text in enumerate(texts) if text in _STOPS]:
            # The full stop of "Dr." or "3.5" is part of a longer token.
            if stop >= start and tokens[stop - 1] != tokens[stop]:
                start = stop + 1
                while start < len(texts) and texts[start] in _CLOSERS:
                    start += 1
                if start < len(texts) and (texts[stop] == "." or not texts[start].islower()):
                    starts.add(start)
        return sorted(starts)

    def holding(self, entities: Iterable[Entity]) -> "Words":
        """For training: these words without the breaks that would cut one of the entities."""
        inside = inner_offsets(entities)
        breaks = [word for word in self.breaks if word not in inside]
        return Words(self.texts, self.tokens, breaks, self.line_starts)

    def from_tokens(self, entities: Iterable[Entity]) -> list[Entity]:
        """Entities in token offsets, as entities in word offsets."""
        moved = (
            Entity(bisect_left(self.tokens, start), bisect_left(self.tokens, end), label)
            for start, end, label in entities
        )
        return [entity for entity in moved if entity.start < entity.end]

    def to_tokens(self, found: Mapping[Entity, float]) -> dict[Entity, float]:
        """The other way. An entity that ends inside a token grows to the whole token."""
        tokens = self.tokens
        return {
            Entity(tokens[start], tokens[end - 1] + 1, label): confidence
            for (start, end, label), confidence in found.items()
        }


def _list_items(breaks: set[int], line_starts: list[int]) -> list[int]:
    """The line starts between three or more short lines in a row, which are no wrapped prose."""
    edges = sorted(breaks.union(line_starts))
    short = [end - start <= _LIST_ITEM_WORDS for start, end in pairwise(edges)]
    middles = (edges[n : n + 2] for n in range(1, len(short) - 1) if all(short[n - 1 : n + 2]))
    return [edge for middle in middles if breaks.isdisjoint(middle) for edge in middle]


def split_words(text: str) -> list[str]:
    """Runs of letters and digits; every other sign, and each Chinese character, stands alone."""
    return [word for word in _WORD.findall(text) if not word.isspace()]


_split_token = lru_cache(maxsize=2**16)(split_words)
