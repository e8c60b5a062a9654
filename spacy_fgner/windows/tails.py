"""Passages of knowledge: kept on the Doc, and read by the encoder after their sentence."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from ..layers.encoder import SEPARATOR
from .plan import Ruler, Window
from .words import Words, split_words

_KEY = "fgner_passages"


def set_passages(doc: Doc, sentences: list[dict[str, Any]]) -> None:
    """Each sentence has `start` and `end` in characters, and `passages`.

    A passage has a `title`, a `text` and, if a name in the sentence led to it, that `name`.
    """
    doc.user_data[_KEY] = sentences


def get_passages(doc: Doc) -> list[dict[str, Any]] | None:
    """The value of `doc._.passages`; None where nothing was looked up."""
    return doc.user_data.get(_KEY)


def passage_words(passage: Mapping[str, str]) -> list[str]:
    return [SEPARATOR, *split_words(passage["title"]), ":", *split_words(passage["text"])]


def with_tails(
    windows: Sequence[Window],
    doc: Doc,
    words: Words,
    sizes: Callable[[Sequence[str]], list[int]],
    size: int,
) -> list[Window]:
    """Append to each window of one sentence that sentence's passages, up to `size` pieces."""
    sentences = get_passages(doc) or []
    starts = [sentence["start"] for sentence in sentences]
    longer, first_word = [], 0
    for window in windows:
        place = bisect_right(starts, doc[words.tokens[first_word]].idx)
        passages = sentences[place - 1]["passages"] if place else []
        tail = [word for passage in passages for word in passage_words(passage)]
        ruler = Ruler(tail, sizes(tail))
        end = ruler.forward(0, max(size - window.pieces, 0))
        pieces = window.pieces + ruler.pieces(0, end)
        read = [*window.words, *tail[:end]]
        longer.append(Window(read, pieces, window.kept, _links(window, passages, len(read))))
        first_word += len(window.kept)
    return longer


def _links(
    window: Window, passages: Sequence[Mapping[str, str]], length: int
) -> list[tuple[int, range]]:
    """Each word of a name, with the name's first passage.

    Attention would need far more examples to learn which words a passage is about.
    """
    links: dict[int, range] = {}
    start = len(window.words)
    for passage in passages:
        end = min(start + len(passage_words(passage)), length)
        if start < end and (name := split_words(passage.get("name", ""))):
            for first, word in enumerate(window.words):
                if word == name[0] and window.words[first : first + len(name)] == name:
                    links = (
                        dict.fromkeys(range(first, first + len(name)), range(start, end)) | links
                    )
        start = end
    return list(links.items())


Doc.set_extension("passages", getter=get_passages, force=True)
