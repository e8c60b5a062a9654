"""Seeded splits that keep documents whole, and duplicates together."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from .record import Record

# Shorter sentences, such as datelines, repeat between documents that have nothing in common.
_TELLING_CHARACTERS = 40


class Census:
    """What one pass tells of a corpus: its types, and its documents' sizes and fingerprints."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.types: Counter[str] = Counter()
        self.sizes = array("q")
        self._wholes, self._sentences, self._owners = array("q"), array("q"), array("q")
        for number, record in enumerate(records):
            for entity in record.entities:
                self.types[entity.label] += 1
            edges = pairwise([*record.sentence_starts, len(record.words)])
            # Neither letter case nor tokenization makes a text another.
            texts = ["".join("".join(record.words[s:e]).casefold().split()) for s, e in edges]
            self.sizes.append(len(texts))
            self._wholes.append(hash("".join(texts)))
            for text in texts:
                if len(text) >= _TELLING_CHARACTERS:
                    self._sentences.append(hash(text))
                    self._owners.append(number)

    def groups(self, by_sentence: bool) -> numpy.ndarray:
        """A number for each document. Equal ones share it, as may those with an equal sentence."""
        count = len(self.sizes)
        prints, owners = numpy.array(self._wholes), numpy.arange(count)
        if by_sentence:
            prints = numpy.append(prints, self._sentences)
            owners = numpy.append(owners, self._owners)
        _, first, kind = numpy.unique(prints, return_index=True, return_inverse=True)
        links = coo_matrix((numpy.ones(len(owners)), (owners, owners[first[kind]])), (count, count))
        return connected_components(links, directed=False)[1]


class TooFewDocuments(InputError):
    pass


def assign_splits(
    census: Census, shares: Mapping[str, float], seed: int, limit: int, notes: list[str]
) -> list[str | None]:
    """The split of each document, or None beyond the `limit`. Sizes count sentences.

    The last of `shares` takes what is left.
    """
    groups = census.groups(by_sentence=True)
    sizes = numpy.bincount(groups, census.sizes)
    if len(sizes) < len(shares) or sizes.max() > sizes.sum() / 2:
        linked, groups = len(sizes), census.groups(by_sentence=False)
        sizes = numpy.bincount(groups, census.sizes)
        if linked < len(sizes) and len(shares) > 1:
            notes.append("most documents share sentences, so only equal documents stay together")
    if len(sizes) < len(shares):
        raise TooFewDocuments(f"{len(sizes)} different texts are too few for {len(shares)} splits")
    order = numpy.random.RandomState(seed).permutation(len(sizes))
    if limit:
        order = order[: max(sizes[order].cumsum().searchsorted(limit, "right"), len(shares))]
    wanted = numpy.array(list(shares.values())) * sizes[order].sum() / sum(shares.values())
    # A group that alone would overfill a split goes to the last.
    order = order[numpy.argsort(sizes[order] * (sizes[order] > wanted.min()), kind="stable")]
    middles = sizes[order].cumsum() - sizes[order] / 2
    splits = numpy.full(len(sizes), None)
    start = 0
    for number, (name, reach) in enumerate(zip(shares, wanted.cumsum(), strict=True)):
        # No split stays empty.
        later = len(shares) - number - 1
        end = min(max(int(middles.searchsorted(reach)), start + 1), len(order) - later)
        splits[order[start:end]] = name
        start = end
    return list(splits[groups])
