"""Encoders that look at one word at a time: its letters, its case, its static vector."""

import sys
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from ..errors import InputError
from .encoder import Encoder, length_mask
from .lstm import BiLSTM

_PADDING, _UNKNOWN = 0, 1
_MAX_CHARACTERS = 40


class WordEncoder(Encoder):
    """Encodes each distinct word of a batch once."""

    def encode_words(self, words: list[str]) -> Tensor:
        raise NotImplementedError

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        rows: dict[str, int] = {}
        order = [rows.setdefault(word, len(rows)) for word in chain.from_iterable(windows)]
        vectors = self.encode_words(list(rows))
        return vectors.index_select(0, torch.tensor(order, device=vectors.device))


class CharacterEncoder(WordEncoder):
    def __init__(self, *, embedding: int) -> None:
        super().__init__()
        self.embedding_width = embedding

    def prepare(self, characters: Collection[str]) -> None:
        self.restore({"alphabet": "".join(sorted(characters))})

    def settings(self) -> dict[str, Any]:
        return {"alphabet": "".join(self.ids)}

    def restore(self, settings: dict[str, Any]) -> None:
        self.ids = {letter: i for i, letter in enumerate(settings["alphabet"], _UNKNOWN + 1)}
        self.table = nn.Embedding(len(self.ids) + 2, self.embedding_width, padding_idx=_PADDING)
        bound = (3 / self.embedding_width) ** 0.5
        nn.init.uniform_(self.table.weight[_UNKNOWN + 1 :], -bound, bound)
        nn.init.zeros_(self.table.weight[_UNKNOWN])

    def embed(self, words: list[str]) -> tuple[Tensor, Tensor]:
        """[words, letters, embedding], zero past a word's end, and the mask of the letters."""
        words = [word[:_MAX_CHARACTERS] for word in words]
        mask = length_mask(list(map(len, words)), self.table.weight.device)
        letters = [self.ids.get(letter, _UNKNOWN) for letter in "".join(words)]
        ids = torch.full(mask.shape, _PADDING, device=mask.device)
        ids[mask] = torch.tensor(letters, device=mask.device)
        return self.table(ids), mask


class CharacterCNN(CharacterEncoder):
    """Ma and Hovy (2016): filters over the letters, and the maximum of each."""

    def __init__(self, *, embedding: int, filters: int, size: int) -> None:
        super().__init__(embedding=embedding)
        self.convolution = nn.Conv1d(embedding, filters, size, padding="same")
        self.width = filters

    def encode_words(self, words: list[str]) -> Tensor:
        letters, mask = self.embed(words)
        filtered = self.convolution(letters.transpose(1, 2))
        return filtered.masked_fill(~mask[:, None], -torch.inf).amax(2)


class CharacterLSTM(CharacterEncoder):
    """Lample et al. (2016): the last state of each direction over the letters."""

    def __init__(self, *, embedding: int, hidden: int) -> None:
        super().__init__(embedding=embedding)
        self.lstm = BiLSTM(embedding, hidden)
        self.width = 2 * hidden

    def encode_words(self, words: list[str]) -> Tensor:
        letters, mask = self.embed(words)
        ahead, behind = self.lstm(letters, mask).chunk(2, dim=2)
        return torch.cat([ahead[torch.arange(len(words)), mask.sum(1) - 1], behind[:, 0]], dim=1)


class Casing(WordEncoder):
    """Reimers and Gurevych (2017): a vector for each of seven shapes of a word."""

    width = 7

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.eye(self.width))

    def encode_words(self, words: list[str]) -> Tensor:
        return self.table[[_shape(word) for word in words]]


def _shape(word: str) -> int:
    digits = sum(map(str.isdigit, word))
    numeric, mostly_numeric = digits == len(word), 2 * digits > len(word)
    shapes = [
        numeric,
        mostly_numeric,
        word.islower(),
        word.isupper(),
        word[0].isupper(),
        digits > 0,
    ]
    return [*shapes, True].index(True)


class StaticVectors(WordEncoder):
    """The frozen vectors of the pipeline's vocabulary.

    In training a share of the words, `missing`, get none, as the unknown names of new text do.
    """

    def __init__(self, *, missing: float) -> None:
        super().__init__()
        self.missing = missing
        # Follows the network to its device.
        self.register_buffer("anchor", torch.empty(0), persistent=False)

    def prepare(self, characters: Collection[str]) -> None:
        self.width = self.vocab.vectors.shape[1]
        if not self.width:
            print("No word vectors: pass --paths.vectors for a far better model.", file=sys.stderr)

    def settings(self) -> dict[str, Any]:
        return {"width": self.width}

    def restore(self, settings: dict[str, Any]) -> None:
        self.width = settings["width"]

    def encode_words(self, words: list[str]) -> Tensor:
        vectors = self.vocab.vectors
        if not self.width:
            found = numpy.zeros((len(words), 0), dtype="float32")
        elif vectors.shape[1] != self.width or vectors.mode != "floret" and not vectors.n_keys:
            raise InputError(f"the tagger needs the {self.width}-wide vectors it was trained with")
        elif vectors.mode == "floret":
            found = vectors.get_batch(words)
        else:
            rows, lower = vectors.find(keys=words), vectors.find(keys=[w.lower() for w in words])
            rows = numpy.where(rows >= 0, rows, lower)
            found = vectors.data[rows] * (rows >= 0)[:, None]
        if self.training:
            found = found * (torch.rand(len(words), 1) >= self.missing).numpy()
        return torch.as_tensor(found, device=self.get_buffer("anchor").device)
