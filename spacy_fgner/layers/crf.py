"""A linear-chain CRF whose loss, marginals and decoding all keep to a tag set's legal paths."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..tags.tagset import TagSet
from .crf_chain import Links, Pack, Steps, packs
from .crf_marginals import Expectation, expect
from .crf_viterbi import best_paths

# Scores are clamped to this size, so that their sums stay finite and only an illegal tag is -inf.
LARGEST_SCORE = 1e30


class CRF(nn.Module):
    """Sequences are flat: `scores` is [words, tags], and `lengths` divides the words.

    With `learned`, there are scores for each first tag, last tag and step between two tags.
    Without, the layer has no parameters and only rules out illegal paths.
    """

    may_start: Tensor
    may_follow: Tensor
    may_end: Tensor

    def __init__(self, tagset: TagSet, *, learned: bool) -> None:
        super().__init__()
        self.tagset = tagset
        self.learned = learned
        for name in ("may_start", "may_follow", "may_end"):
            legal = torch.from_numpy(np.array(getattr(tagset, name)(), dtype=bool))
            self.register_buffer(name, legal, persistent=False)
        self._free_steps = Steps(Links(self.may_follow.numpy()))
        self._free_edges = np.where([self.may_start.numpy(), self.may_end.numpy()], 0, -np.inf)
        if learned:
            self.start = nn.Parameter(torch.zeros(len(tagset)))
            self.transitions = nn.Parameter(torch.zeros(len(tagset), len(tagset)))
            self.end = nn.Parameter(torch.zeros(len(tagset)))

    def loss(self, scores: Tensor, lengths: list[int], allowed: Tensor) -> Tensor:
        """The summed negative log-likelihood of the paths through `allowed`, bool [words, tags]."""
        steps = self._steps()
        permitted = allowed.cpu().numpy()
        total = 0.0
        by_tag = np.empty(scores.shape, dtype=np.float32)
        by_step = np.zeros(steps.scores.shape if self.learned else (), dtype=np.float32)
        for pack, rows in self._packed(scores, lengths):
            every = expect(rows, pack, steps, pairs=self.learned)
            gold = expect_allowed(rows, pack, steps, permitted[pack.words], pairs=self.learned)
            total += every.log_total - gold.log_total
            by_tag[pack.words] = every.tags - gold.tags
            by_step += every.pairs - gold.pairs
        inputs, gradients = [scores], [by_tag]
        if self.learned:
            first, last = _edges(lengths)
            inputs += [self.start, self.transitions, self.end]
            gradients += [by_tag[first].sum(axis=0), by_step, by_tag[last].sum(axis=0)]
        return _KnownGradients.apply(total, gradients, *inputs)

    def marginals(self, scores: Tensor, lengths: list[int]) -> Tensor:
        """The probability of each tag at each word, [words, tags]. It carries no gradient."""
        steps = self._steps()
        marginals = np.empty(scores.shape, dtype=np.float32)
        for pack, rows in self._packed(scores, lengths):
            marginals[pack.words] = expect(rows, pack, steps).tags
        return torch.from_numpy(marginals).to(scores.device)

    def decode(self, scores: Tensor, lengths: list[int]) -> Tensor:
        """The tags of each sequence's best legal path, [words]."""
        steps = self._steps()
        tags = np.empty(len(scores), dtype=np.int64)
        for pack, rows in self._packed(scores, lengths):
            tags[pack.words] = best_paths(rows, pack, steps)
        return torch.from_numpy(tags).to(scores.device)

    def decode_with_marginals(
        self, scores: Tensor, lengths: list[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """`decode`, and the marginal of each chosen tag, in one pass: two arrays of [words]."""
        steps = self._steps()
        tags = np.empty(len(scores), dtype=np.int64)
        chances = np.empty(len(scores), dtype=np.float32)
        for pack, rows in self._packed(scores, lengths):
            marginals = expect(rows, pack, steps).tags
            tags[pack.words] = best = best_paths(rows, pack, steps)
            chances[pack.words] = marginals[np.arange(len(best)), best]
        return tags, chances.clip(0, 1)

    def _steps(self) -> Steps:
        if not self.learned:
            return self._free_steps
        return Steps(self._free_steps.links, _array(self.transitions))

    def _packed(self, scores: Tensor, lengths: list[int]) -> Iterator[tuple[Pack, np.ndarray]]:
        """Each pack with a copy of its scores, to which those of starting and ending are added."""
        if sum(lengths) != len(scores) or 0 in lengths:
            raise ValueError(f"The lengths must be above 0 and add up to {len(scores)} words.")
        start, end = self._free_edges.astype(np.float32)
        if self.learned:
            start, end = start + _array(self.start), end + _array(self.end)
        flat = _array(scores)
        for pack in packs(lengths, len(start)):
            rows = flat.take(pack.words, axis=0)
            rows.clip(-LARGEST_SCORE, LARGEST_SCORE, out=rows)
            rows[: pack.count] += start
            rows[pack.last] += end
            yield pack, rows


def expect_allowed(
    scores: np.ndarray, pack: Pack, steps: Steps, allowed: np.ndarray, *, pairs: bool
) -> Expectation:
    """`expect` over the paths through `allowed`. A single path needs no sweep."""
    tags = allowed.argmax(axis=1)
    chosen = np.arange(len(tags)), tags
    if allowed[chosen].all():
        if np.count_nonzero(allowed) > len(tags):
            scores = np.where(allowed, scores, -np.inf)
            if scores.max(axis=1).min() != -np.inf:
                return expect(scores, pack, steps, pairs=pairs)
        taken = tags[pack.previous] * len(steps.scores) + tags[pack.count :]
        total = float(scores[chosen].sum(dtype=float) + steps.scores.take(taken).sum(dtype=float))
        if total != -np.inf:
            if not pairs:
                return Expectation(total, allowed, 0.0)
            counts = np.bincount(taken, minlength=steps.scores.size)
            return Expectation(total, allowed, counts.reshape(steps.scores.shape))
    raise ValueError("The allowed tags of a sequence hold no legal path.")


class _KnownGradients(torch.autograd.Function):
    """A value whose gradients were worked out along with it."""

    @staticmethod
    def forward(ctx: Any, value: float, gradients: list[np.ndarray], *inputs: Tensor) -> Tensor:
        pairs = zip(gradients, inputs, strict=True)
        ctx.save_for_backward(*(torch.from_numpy(gradient).to(like) for gradient, like in pairs))
        return torch.tensor(value, dtype=torch.float32, device=inputs[0].device)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(outer * gradient for gradient in ctx.saved_tensors)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().float().numpy()


def _edges(lengths: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last word of each sequence."""
    sizes = np.array(lengths, dtype=np.int64)
    return sizes.cumsum() - sizes, sizes.cumsum() - 1
