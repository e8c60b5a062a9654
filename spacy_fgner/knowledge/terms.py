"""Text as an index sees it: terms for BM25, and keys for names. Both ignore case and accents."""

import re
from functools import lru_cache
from unicodedata import normalize

import regex
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# A longer name is matched by its first words.
MAX_NAME_WORDS = 12
_MAX_TERM_BYTES = 100

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]+")
# A far quicker search, which rules most texts out.
_MAY_BE_UNSPACED = re.compile("[\u2e80-\U0010ffff]")
NAME_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|[{_UNSPACED}]")

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(_MAX_TERM_BYTES))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)


def spaced(text: str) -> str:
    """The text for `ANALYZER`. Chinese and Japanese become overlapping pairs of characters."""
    if text.isascii():
        return text
    text = normalize("NFKC", text)
    return _UNSPACED_RUN.sub(_pairs, text) if _MAY_BE_UNSPACED.search(text) else text


def terms(text: str) -> list[str]:
    return ANALYZER.analyze(spaced(text))


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    return "".join(terms(word))


def name_key(name: str) -> str:
    """`Jean-Luc Ponty` and `jean luc ponty` have the same key."""
    words = terms(name) if name.isascii() else list(map(fold, NAME_WORD.findall(name)))
    return " ".join(words[:MAX_NAME_WORDS])


def _pairs(match: regex.Match) -> str:
    run = match[0]
    return f" {' '.join(run[at : at + 2] for at in range(max(len(run) - 1, 1)))} "
