"""Heads: from a vector a word to a score for each tag, and the loss on those."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ..tags.tagset import TagSet
from .crf import CRF

# Transition scores are few and must grow large in few steps.
_TRANSITION_BOOST = 10.0


class TagHead(nn.Module):
    """A softmax for each word or, with `crf`, a CRF over the sentence.

    With `factored`, a tag's score is a score for its type plus one for its position, so that
    rare types learn their boundaries from all the others.
    """

    def __init__(self, *, crf: bool, factored: bool, dropout: float) -> None:
        super().__init__()
        self.learns_transitions, self.factored = crf, factored
        self.dropout = nn.Dropout(dropout)

    def build(self, width: int, tagset: TagSet) -> None:
        self.crf = CRF(tagset, learned=self.learns_transitions)
        factors = _factors(tagset) if self.factored else None
        self.register_buffer("factors", factors, persistent=False)
        self.linear = nn.Linear(width, len(tagset if factors is None else factors))

    def forward(self, vectors: Tensor) -> Tensor:
        """[words, width] to [words, tags]."""
        scores = self.linear(self.dropout(vectors))
        return scores @ self.factors if self.factored else scores

    def loss(self, scores: Tensor, lengths: list[int], allowed: Tensor) -> Tensor:
        """Summed over words. `allowed`, [words, tags], marks the tags that the labels permit."""
        if self.learns_transitions:
            return self.crf.loss(scores, lengths, allowed)
        return (scores.logsumexp(1) - scores.masked_fill(~allowed, -torch.inf).logsumexp(1)).sum()

    def rate_factors(self, fresh: float) -> Iterator[tuple[Tensor, float]]:
        yield from ((parameter, fresh) for parameter in self.linear.parameters())
        yield from ((parameter, fresh * _TRANSITION_BOOST) for parameter in self.crf.parameters())


def _factors(tagset: TagSet) -> Tensor:
    """[factors, tags]: one where a tag has that position or that type."""
    names = [[("position", position), ("type", label)] for position, label in tagset.parts]
    rows = {name: row for row, name in enumerate(sorted({n for tag in names for n in tag}))}
    factors = torch.zeros(len(rows), len(tagset))
    for column, tag in enumerate(names):
        factors[[rows[name] for name in tag], column] = 1.0
    return factors
