"""What reading needs to know of a language: whether it is Chinese, and its tokenizer."""

import re
from collections.abc import Callable
from functools import cache

import regex
import spacy
from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.tokens import Doc

from ..errors import InputError

CHINESE = "zh"
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_OTHER_WORD = regex.compile(r"(?V1)[\p{L}--\p{Han}]+")
# spaCy's tokenizer takes quadratic time over a long run of punctuation.
_LONG_RUN = re.compile(r"(?<!\S)\S{1000,}")


def is_chinese(text: str) -> bool:
    han = len(_HAN.findall(text))
    return han > len(_OTHER_WORD.findall(text)) and han > 10 * len(_KANA.findall(text))


def checked_lang(lang: str) -> str:
    """spaCy's own code for a language."""
    try:
        return str(spacy.util.get_lang_class(lang.lower()).lang)
    except (ImportError, AttributeError, ValueError) as error:
        cause = f"spaCy has no language '{lang}'; give a code such as en or de, or xx for any"
        raise InputError(cause) from error


def token_bounds(text: str, lang: str | None) -> list[tuple[int, int]]:
    """Where the tokens start and end, white space aside."""
    if lang == CHINESE:
        return [(at, at + 1) for at, character in enumerate(text) if not character.isspace()]
    doc = _tokenizer(lang or "en")(_LONG_RUN.sub(lambda run: "x" * len(run[0]), text))
    tokens = doc.to_array([IDX, LENGTH, IS_SPACE]).tolist()
    return [(start, start + length) for start, length, is_space in tokens if not is_space]


@cache
def _tokenizer(lang: str) -> Callable[[str], Doc]:
    try:
        return spacy.blank(lang).tokenizer
    except ImportError as error:
        raise InputError(f"no tokenizer for '{lang}': {' '.join(str(error).split())}") from error
