"""The sequence-to-sequence head for nested entities (Straková et al. 2019)."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ..tags.nesting import NestedTagSet
from .encoder import length_mask
from .heads import TagScores, softmax_loss
from .lstm import pad

# `O` is the end-of-word mark.
_END = 0


class Seq2SeqHead(nn.Module):
    """An LSTM emits each word's tags, outermost first, then an end mark.

    At each step it sees its previous tag and the vector of that word alone.
    """

    nested = True
    legal: Tensor

    def __init__(self, *, hidden: int, embedding: int, dropout: float) -> None:
        super().__init__()
        self.hidden, self.embedding = hidden, embedding
        self.dropout = nn.Dropout(dropout)

    def build(self, width: int, tagset: NestedTagSet) -> None:
        self.tagset, self.depth = tagset.flat, tagset.depth
        self.narrow = nn.Linear(width, self.hidden)
        self.previous = nn.Embedding(len(self.tagset), self.embedding)
        self.lstm = nn.LSTM(self.hidden + self.embedding, self.hidden, batch_first=True)
        self.output = TagScores(2 * self.hidden, self.tagset, factored=True)
        follows, ends = torch.tensor(self.tagset.may_follow()), torch.tensor(self.tagset.may_end())
        # [whether entities must close here, the last word's tag at this depth, tag]
        self.register_buffer("legal", torch.stack([follows, follows & ends]), persistent=False)

    def forward(self, vectors: Tensor) -> Tensor:
        """[words, width] to [words, hidden], which `loss` and `decode` take."""
        return self.narrow(self.dropout(vectors))

    def loss(self, vectors: Tensor, lengths: list[int], allowed: Tensor) -> Tensor:
        """allowed: [words, depth + 1, tags], for each word's tags and the end marks after them."""
        gold = allowed.byte().argmax(2)
        # The step before a word's first is an end mark, as the last column always is.
        before = gold.roll(1, dims=1)
        taken = before != _END
        taken[:, 0] = True
        steps = [int(run.sum()) for run in taken.split(lengths)]
        mask = length_mask(steps, vectors.device)
        seen = vectors[taken.nonzero()[:, 0]]
        inputs = pad(torch.cat([seen, self.previous(before[taken])], dim=1), mask)
        states = self.lstm(inputs)[0][mask]
        return softmax_loss(self.output(torch.cat([states, seen], dim=1)), allowed[taken])

    def decode(self, vectors: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """Greedily, all runs side by side. Tags and their probabilities, each [words, depth]."""
        device = vectors.device
        # A spare last row of end marks stands before the first word of each run.
        tags = torch.zeros(len(vectors) + 1, self.depth + 1, dtype=torch.long, device=device)
        chances = torch.ones_like(tags, dtype=torch.float32)
        sizes = torch.tensor(lengths, device=device)
        ends = sizes.cumsum(0)
        word, earlier = ends - sizes, torch.full_like(ends, len(vectors))
        depth, tag = torch.zeros_like(ends), torch.zeros_like(ends)
        state = cell = vectors.new_zeros(len(lengths), self.hidden)
        may_end, weights = self.legal[0, :, _END], self.lstm.all_weights[0]
        while len(word):
            seen = vectors[word]
            inputs = torch.cat([seen, self.previous(tag)], dim=1)
            state, cell = torch.lstm_cell(inputs, (state, cell), *weights)
            closing = (word + 1 == ends) | (depth > 0) & may_end[tag]
            legal = self.legal[closing.long(), tags[earlier, depth]]
            legal[:, _END + 1 :] &= (depth < self.depth)[:, None]
            scores = self.output(torch.cat([state, seen], dim=1))
            chance, tag = scores.masked_fill(~legal, -torch.inf).softmax(1).max(1)
            tags[word, depth], chances[word, depth] = tag, chance
            done = tag == _END
            earlier, word, depth = word.where(done, earlier), word + done, (depth + 1) * ~done
            if not (going := word < ends).all():
                running = (word, earlier, depth, tag, state, cell, ends)
                word, earlier, depth, tag, state, cell, ends = (x[going] for x in running)
        return tags[:-1, :-1], chances[:-1, :-1]

    def rate_factors(self, fresh: float) -> Iterator[tuple[Tensor, float]]:
        return ((parameter, fresh) for parameter in self.parameters())
