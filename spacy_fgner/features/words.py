"""The features of one word, and the words around each word.

A feature belongs to a word alone, and has a weight for each place in the window and each tag. So
a word's weights are summed once, however often it occurs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

Features = Callable[[str], Iterable[str]]

# Places past the edge of a sentence hold the empty word, which is number 0 and has one feature.
EDGE_WORD = ""
EDGE_FEATURE = "<edge>"

_CASES = {"lower": str.islower, "title": str.istitle, "upper": str.isupper}
_CLASSES = {"letters": str.isalpha, "digits": str.isnumeric, "letters+digits": str.isalnum}


def word_features(word: str, affixes: Sequence[int]) -> list[str]:
    """The word, its casing, its class of characters, and its prefixes and suffixes."""
    lower = word.lower()
    features = [f"word={lower}", f"case={_kind(word, _CASES)}", f"class={_kind(word, _CLASSES)}"]
    for size in affixes:
        features += f"prefix{size}={lower[:size]}", f"suffix{size}={lower[-size:]}"
    return features


def features_of(word: str, features: Features) -> Iterable[str]:
    return [EDGE_FEATURE] if word == EDGE_WORD else features(word)


def contexts(words: np.ndarray, lengths: Sequence[int] | np.ndarray, window: int) -> np.ndarray:
    """The numbers of the words in each word's window, [words, 2 * window + 1]."""
    sentences = np.arange(len(lengths)).repeat(lengths)
    places = np.arange(len(words)) + window * (sentences + 1)
    padded = np.zeros(len(words) + window * (len(lengths) + 1), dtype=np.int32)
    padded[places] = words
    return padded[places[:, None] + np.arange(-window, window + 1)]


def _kind(word: str, tests: Mapping[str, Callable[[str], bool]]) -> str:
    for name, test in tests.items():
        if test(word):
            return name
    return "other"
