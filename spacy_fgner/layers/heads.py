"""Heads: from a vector a word to a score for each tag, and the loss on those."""

from collections import Counter
from collections.abc import Iterator
from math import log1p
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from ..tags.nesting import JOINER
from ..tags.schemes import split_tag
from ..tags.tagset import TagSet
from .crf import CRF

# Transition scores are few and must grow large in few steps.
_TRANSITION_BOOST = 10.0

# A depth of nesting, 0 for a position or 1 for a type, and its name.
Factor = tuple[int, int, str]


class TagScores(nn.Linear):
    """With `factored`, a tag's score is a score for its type plus one for its position.

    Rare types then learn their boundaries from all the others.
    """

    factors: Tensor | None

    def __init__(self, width: int, tagset: TagSet, *, factored: bool) -> None:
        names, factors = _factors(tagset) if factored else (tagset.tags, None)
        super().__init__(width, len(names))
        self.rows: dict[Any, int] = {name: row for row, name in enumerate(names)}
        self.register_buffer("factors", factors, persistent=False)

    @torch.no_grad()
    def inherit(self, other: "TagScores") -> None:
        """Take the rows that both have. A new type starts near the mean of the other's types."""
        types = [row for name, row in other.rows.items() if _is_type(name)]
        for own, theirs in ((self.weight, other.weight.cpu()), (self.bias, other.bias.cpu())):
            for name, row in self.rows.items():
                if name in other.rows:
                    own[row] = theirs[other.rows[name]]
                elif types and _is_type(name):
                    own[row] += theirs[types].mean(0)

    def forward(self, input: Tensor) -> Tensor:
        scores = super().forward(input)
        return scores if self.factors is None else scores @ self.factors


class TagHead(nn.Module):
    """A softmax for each word or, with `crf`, a CRF. With `nested`, a class is a stack of tags."""

    lift: Tensor | None

    def __init__(
        self, *, crf: bool, factored: bool, dropout: float, nested: bool = False, rare: int = 0
    ) -> None:
        super().__init__()
        self.rare = rare
        self.learns_transitions, self.factored, self.nested = crf, factored, nested
        self.dropout = nn.Dropout(dropout)

    def build(self, width: int, tagset: TagSet) -> None:
        self.crf = CRF(tagset, learned=self.learns_transitions)
        self.scores = TagScores(width, tagset, factored=self.factored)
        self.register_buffer("lift", torch.zeros(len(tagset)) if self.rare else None)

    def favour_rare_types(self, mentions: Counter[str]) -> None:
        """A network that has fitted a small corpus gives too much to its frequent types.

        So when tagging, each type is scored as if it had had `rare` more mentions.
        """
        if self.lift is not None:
            lifts = {label: log1p(self.rare / count) for label, count in mentions.items()}
            mean = fmean(lifts.values(), list(mentions.values()))
            labels = (label for _, label in self.crf.tagset.parts)
            self.lift = torch.tensor([lifts[label] - mean if label else 0.0 for label in labels])

    def forward(self, vectors: Tensor) -> Tensor:
        """[words, width] to [words, tags]."""
        scores = self.scores(self.dropout(vectors))
        return scores if self.training or self.lift is None else scores + self.lift

    def loss(self, scores: Tensor, lengths: list[int], allowed: Tensor) -> Tensor:
        """Summed over words. `allowed`, [words, tags], marks the tags that the labels permit."""
        if self.learns_transitions:
            return self.crf.loss(scores, lengths, allowed)
        return softmax_loss(scores, allowed)

    def probabilities(self, scores: Tensor, lengths: list[int]) -> Tensor:
        return self.crf.marginals(scores, lengths) if self.learns_transitions else scores.softmax(1)

    def rate_factors(self, fresh: float) -> Iterator[tuple[Tensor, float]]:
        yield from ((parameter, fresh) for parameter in self.scores.parameters())
        yield from ((parameter, fresh * _TRANSITION_BOOST) for parameter in self.crf.parameters())


def softmax_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    return (scores.logsumexp(1) - scores.masked_fill(~allowed, -torch.inf).logsumexp(1)).sum()


def _is_type(name: Factor | str) -> bool:
    return isinstance(name, tuple) and name[1] == 1 and bool(name[2])


def _factors(tagset: TagSet) -> tuple[list[Factor], Tensor]:
    """The factors, and a matrix of [factors, tags] with a one where a tag has that factor."""
    names = [
        [
            (depth, kind, value)
            for depth, part in enumerate(tag.split(JOINER))
            for kind, value in enumerate(split_tag(part))
        ]
        for tag in tagset.tags
    ]
    rows = {name: row for row, name in enumerate(sorted({n for tag in names for n in tag}))}
    factors = torch.zeros(len(rows), len(tagset))
    for column, tag in enumerate(names):
        factors[[rows[name] for name in tag], column] = 1.0
    return list(rows), factors
