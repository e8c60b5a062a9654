"""Finds passages for sentences: those of the names in them, and then others by BM25."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from math import log
from typing import NamedTuple

from .backend import GLOSSARY_MARK, TEXT_FIELDS, Index, Passage, Search
from .terms import MAX_NAME_WORDS, NAME_WORD, fold, name_key, terms

MAX_NAMES = 8
MEANINGS_A_NAME = 2
# BM25 uses a sentence's rarest terms. The others cost most of the time and change few hits.
QUERY_TERMS = 6
# A term is common when this share of the entries hold it, and no fewer than this many.
COMMON_SHARE, COMMON_COUNT = 0.05, 100
# What capitals add to a name's rarity, where a sentence has them.
CAPITALS_BONUS = 5.0
# Among namesakes a glossary's line wins, and the exact title unless another fits the sentence well.
GLOSSARY_BONUS, TITLE_BONUS = 1000.0, 10.0


class Named(NamedTuple):
    """A passage that was found by a name, which is spelled as in the sentence."""

    title: str
    text: str
    name: str


class Found(NamedTuple):
    """Both in order of rank."""

    named: Sequence[Named] = ()
    related: Sequence[Passage] = ()


class _Name(NamedTuple):
    """A stretch of a sentence that is a name in the index."""

    key: str
    spelling: str
    capitalised: bool


@dataclass(frozen=True)
class Retriever:
    """`related` is the number of passages that BM25 adds to those found by name."""

    index: Index
    stop_words: Collection[str] = frozenset()
    related: int = 2

    def __call__(self, sentences: Sequence[str]) -> list[Found]:
        """Asks the index three times, however many sentences there are."""
        stretches = [list(_stretches(sentence)) for sentence in sentences]
        known = self.index.frequencies("names", {key for own in stretches for key, _, _ in own})
        words = [terms(sentence) for sentence in sentences]
        counts = self.index.frequencies("text", set(chain.from_iterable(words)))
        plans = []
        for sentence, own, its_words in zip(sentences, stretches, words, strict=True):
            names = self._rank(_longest_matches(sentence, own, known), counts)
            plans.append((names, self._searches(names, its_words, known, counts)))
        hits = iter(self.index.search([search for _, searches in plans for search in searches]))
        return [self._collect(names, list(islice(hits, len(own)))) for names, own in plans]

    def _is_common(self, term: str, counts: Mapping[str, int]) -> bool:
        limit = max(COMMON_SHARE * self.index.size, COMMON_COUNT)
        return term in self.stop_words or counts.get(term, 0) > limit

    def _rank(self, names: Iterator[_Name], counts: Mapping[str, int]) -> list[_Name]:
        """Long names of rare words first. A common word counts only when it has a capital."""
        scores: dict[_Name, float] = {}
        for name in names:
            own = terms(name.spelling)
            common = len(own) == 1 and self._is_common(own[0], counts)
            plain = common or all(term in self.stop_words for term in own)
            if name.capitalised or not plain:
                rarity = sum(log(self.index.size / counts.get(term, 1)) for term in own)
                scores[name] = rarity + CAPITALS_BONUS * name.capitalised
        best: dict[str, _Name] = {}
        for name in sorted(scores, key=lambda name: -scores[name]):
            best.setdefault(name.key, name)
        return list(best.values())[:MAX_NAMES]

    def _searches(
        self,
        names: list[_Name],
        words: list[str],
        known: Mapping[str, int],
        counts: Mapping[str, int],
    ) -> list[Search]:
        """One search for each name and, if it can find anything, one for the sentence."""
        telling = [w for w in dict.fromkeys(words) if w in counts and w not in self.stop_words]
        telling.sort(key=counts.__getitem__)
        searches = []
        for key, _, _ in names:
            if known[key] == 1:
                searches.append(Search(key, [], 1))
                continue
            context = [("text", word) for word in telling if word not in key.split()]
            bonuses = [(GLOSSARY_MARK + key, GLOSSARY_BONUS), (key, TITLE_BONUS)]
            searches.append(Search(key, context[: 2 * QUERY_TERMS], MEANINGS_A_NAME, bonuses))
        rarest = [word for word in telling[:QUERY_TERMS] if not self._is_common(word, counts)]
        if rarest and self.related:
            query = [(field, word) for word in rarest for field in TEXT_FIELDS]
            searches.append(Search(None, query, self.related + len(names)))
        return searches

    def _collect(self, names: list[_Name], hits: list[list[Passage]]) -> Found:
        """Every name's best meaning comes before any name's second."""
        named: dict[Passage, Named] = {}
        for meanings in zip_longest(*hits[: len(names)]):
            for name, hit in zip(names, meanings, strict=True):
                if hit:
                    named.setdefault(hit, _introduced(hit, name))
        related = [hit for own in hits[len(names) :] for hit in own if hit not in named]
        return Found(list(named.values()), list(dict.fromkeys(related))[: self.related])


def _stretches(sentence: str) -> Iterator[tuple[str, int, int]]:
    """The key and the offsets of every run of words that could be a name; by start, then end."""
    words = [(fold(match[0]), match.start(), match.end()) for match in NAME_WORD.finditer(sentence)]
    for at, (key, start, end) in enumerate(words):
        yield key, start, end
        for word, _, end in words[at + 1 : at + MAX_NAME_WORDS]:
            key = f"{key} {word}"
            yield key, start, end


def _longest_matches(
    sentence: str, stretches: Sequence[tuple[str, int, int]], known: Collection[str]
) -> Iterator[_Name]:
    """The known names, but for single characters and those inside another name."""
    longest = {start: (key, end) for key, start, end in stretches if key in known and key[1:]}
    reach, has_case = 0, not sentence.isupper()
    for start, (key, end) in longest.items():
        if end > reach:
            reach = end
            # The first letter of a sentence is a capital anyway.
            letters = sentence[max(start, stretches[0][1] + 1) : end]
            capitalised = has_case and letters != letters.lower()
            yield _Name(key, sentence[start:end], capitalised)


def _introduced(passage: Passage, name: _Name) -> Named:
    """An alias stands before the text, or the tagger could not tell which words are meant."""
    if f" {name.key} " in f" {name_key(passage.title)} ":
        return Named(*passage, name.spelling)
    alias = " ".join(name.spelling.split())
    return Named(passage.title, f"({alias}) {passage.text}", name.spelling)
