"""Unlabelled text, and the part of it that is most like a corpus."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from math import log
from pathlib import Path

from ..corpora.record import Record
from ..errors import InputError
from ..progress import counted
from ..windows.words import split_words
from .tag_input import Reader

# Longer texts are judged and kept in parts of about this many characters.
_PART = 2_000
# As if each text had so many more words that say nothing, or one lucky word would win.
_PRIOR_WORDS = 20


def read_texts(files: Sequence[Path], encoding: str = "utf-8") -> Iterator[str]:
    """From any files that `fgner tag` reads. Labels in them are not used."""
    reader = Reader("xx", sys.maxsize, encoding=encoding)
    for file in files:
        for document in reader.documents(file):
            content = document.content
            yield content if isinstance(content, str) else text_of(content)


def text_of(record: Record) -> str:
    spaces = record.spaces or [True] * len(record.words)
    return "".join(word + " " * space for word, space in zip(record.words, spaces, strict=True))


def most_like(
    model: Iterable[Record], texts: Callable[[], Iterable[str]], max_words: int
) -> list[str]:
    """Up to `max_words` words of the texts, by how much likelier their words are in `model`.

    After Moore and Lewis (2010), on single words. It reads the texts twice.
    """
    own = Counter(word for record in model for word in _words(text_of(record)))
    other, total = Counter[str](), 0
    for words in map(_words, _parts(texts(), "Counting words")):
        other.update(filter(own.__contains__, words))
        total += len(words)
    if not total:
        raise InputError("the unlabelled files hold no text")
    size = own.total()
    gains = {word: log(1 + own[word] / size * total / (other[word] + 1)) for word in other}
    kept: list[tuple[float, int, str]] = []
    held: set[str] = set()
    room = max_words
    for text in _parts(texts(), "Choosing text"):
        if text not in held and (words := _words(text)):
            gain = sum(gains.get(word, 0) for word in set(words))
            heappush(kept, (gain / (len(words) + _PRIOR_WORDS), len(words), text))
            held.add(text)
            room -= len(words)
            while room < 0 and len(kept) > 1:
                _, freed, dropped = heappop(kept)
                held.remove(dropped)
                room += freed
    return [text for _, _, text in kept]


def _words(text: str) -> list[str]:
    return split_words(text.lower())


def _parts(texts: Iterable[str], work: str) -> Iterator[str]:
    for text in counted(texts, work, "texts"):
        start = 0
        while start < len(text):
            end = start + _PART
            if end < len(text):
                stops = (text.rfind(stop, start, end) + 1 for stop in ("\n", ". ", "。", " "))
                end = next(filter(None, stops), end)
            yield text[start:end].strip()
            start = end
