"""The trained weights, and their saved form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ..runtime.storage import State
from ..tags.tagset import TagSet

# Called after each iteration with its number and the loss, penalties included.
Progress = Callable[[int, float], None]
# What either trainer gives: the `states` and `transitions` of Weights.
Fitted = tuple[csr_array, np.ndarray]

_SPARSE_PARTS = ("data", "indices", "indptr")


class Recipe(NamedTuple):
    """window: words read on either side. c1, c2: the factors of sum(|w|) and sum(w^2).

    join: the share of sentences that run on into the next.
    """

    window: int
    c1: float
    c2: float
    iterations: int
    join: float = 0.0


class FeatureWeight(NamedTuple):
    """`place` counts from the tagged word: -1 is the word before it."""

    weight: float
    tag: str
    place: int
    feature: str


@dataclass
class Weights:
    """states: [features, places in the window * tags]. transitions: [tags, next tags].
    starts: [features, places in the window], for the log-odds that a word opens a sentence.
    """

    tagset: TagSet
    names: list[str]
    states: csr_array
    transitions: np.ndarray
    starts: np.ndarray

    @property
    def window(self) -> int:
        return self.starts.shape[1] // 2

    def pruned(self) -> "Weights":
        """Without the weights of 0, which after an L1 penalty are nearly all."""
        states = self.states.copy()
        states.eliminate_zeros()
        used = np.flatnonzero(np.diff(states.indptr) | self.starts.any(axis=1))
        names = [self.names[feature] for feature in used]
        return Weights(self.tagset, names, states[used], self.transitions, self.starts[used])

    def strongest(self, top: int) -> dict[str, list[FeatureWeight]]:
        """For each type, the features that speak most for one of its tags."""
        found: dict[str, list[FeatureWeight]] = {label: [] for label in self.tagset.labels}
        cells = self.states.tocoo()
        for cell in np.argsort(-cells.data, kind="stable")[: np.count_nonzero(cells.data > 0)]:
            place, tag = divmod(int(cells.col[cell]), len(self.tagset))
            label = self.tagset.parts[tag][1]
            if label and len(found[label]) < top:
                weight, name = float(cells.data[cell]), self.names[cells.row[cell]]
                found[label].append(
                    FeatureWeight(weight, self.tagset.tags[tag], place - self.window, name)
                )
        return found

    def state(self) -> State:
        arrays = {part: getattr(self.states, part) for part in _SPARSE_PARTS}
        arrays |= {"transitions": self.transitions, "starts": self.starts}
        settings = {"tags": self.tagset.tags, "features": self.names}
        return settings, {name: torch.tensor(array) for name, array in arrays.items()}

    @classmethod
    def from_state(cls, settings: dict[str, Any], tensors: dict[str, Tensor]) -> "Weights":
        tagset, names = TagSet(settings["tags"]), settings["features"]
        states = csr_array(
            tuple(tensors[part].numpy() for part in _SPARSE_PARTS),
            shape=(len(names), tensors["starts"].shape[1] * len(tagset)),
        )
        return cls(tagset, names, states, tensors["transitions"].numpy(), tensors["starts"].numpy())
