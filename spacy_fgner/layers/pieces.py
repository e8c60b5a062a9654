"""Words to the piece ids of a Hugging Face tokenizer."""

from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer

from .encoder import SEPARATOR

# A word is tagged by its first piece, so the rest of a very long one need not be read.
MAX_WORD_PIECES = 16
_MAX_WORD_CHARACTERS = 200
_CACHED_WORDS = 200_000


class Pieces:
    """Splits each word alone, so that a word's pieces can be looked up rather than recomputed."""

    def __init__(self, *, tokenizer: str, unknown: int, separator: int, padding: int) -> None:
        self.settings: dict[str, Any] = {
            "tokenizer": tokenizer,
            "unknown": unknown,
            "separator": separator,
            "padding": padding,
        }
        self.padding = padding
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        probe = self._tokenizer.encode("a")
        own = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self.prefix, self.suffix = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        self._bare_spaces = {self._tokenizer.token_to_id(space) for space in "▁Ġ"}
        self._cache: dict[str, list[int]] = {}

    @classmethod
    def of(cls, tokenizer: Any) -> "Pieces":
        """From a tokenizer of the transformers library."""
        padding = tokenizer.pad_token_id or 0
        return cls(
            tokenizer=tokenizer.backend_tokenizer.to_str(),
            unknown=padding if tokenizer.unk_token_id is None else tokenizer.unk_token_id,
            separator=padding if tokenizer.sep_token_id is None else tokenizer.sep_token_id,
            padding=padding,
        )

    def __call__(self, words: Sequence[str]) -> list[list[int]]:
        if len(self._cache) > _CACHED_WORDS:
            self._cache = {}
        cache = self._cache
        for word in set(words).difference(cache):
            cache[word] = self._split(word)
        return [cache[word] for word in words]

    def _split(self, word: str) -> list[int]:
        if word == SEPARATOR:
            return [self.settings["separator"]]
        text = " " + word[:_MAX_WORD_CHARACTERS].encode(errors="replace").decode()
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        if len(ids) > 1 and ids[0] in self._bare_spaces:
            ids = ids[1:]
        return ids[:MAX_WORD_PIECES] or [self.settings["unknown"]]
