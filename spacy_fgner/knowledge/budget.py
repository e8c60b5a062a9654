"""Cuts passages short, so that many fit into few word pieces."""

from collections.abc import Callable, Sequence

from ..windows.plan import Ruler
from ..windows.tails import passage_words
from .backend import Passage
from .retriever import Found, Named

# Pieces of text after a title: the fewest that are worth a title's, and the most that tell much.
LEAST_TEXT, MOST_TEXT = 8, 32

Sizes = Callable[[Sequence[str]], list[int]]


def fit(found: Found, budget: int, sizes: Sizes) -> list[dict[str, str]]:
    """Passages that take no more than `budget` pieces. Related ones get what named ones leave."""
    named, left = _share(found.named, budget, sizes)
    return named + _share(found.related, left, sizes)[0]


def _share(
    passages: Sequence[Passage | Named], left: int, sizes: Sizes
) -> tuple[list[dict[str, str]], int]:
    """First a short form of as many as fit; then the rest goes to them in order of rank."""
    admitted = []
    for passage in passages:
        words = passage_words(passage._asdict())
        ruler = Ruler(words, sizes(words))
        head = len(passage_words({"title": passage.title, "text": ""}))
        end = min(max(ruler.forward(head, LEAST_TEXT), head + 1), len(words))
        if ruler.pieces(0, end) <= left:
            left -= ruler.pieces(0, end)
            admitted.append((passage, ruler, head, end))
    fitted = []
    for passage, ruler, head, short in admitted:
        end = max(min(ruler.forward(short, left), ruler.forward(head, MOST_TEXT)), short)
        left -= ruler.pieces(short, end)
        text = _up_to(passage.text, ruler.words[head:end])
        fitted.append({**passage._asdict(), "text": text})
    return fitted, left


def _up_to(text: str, first_words: Sequence[str]) -> str:
    end = 0
    for word in first_words:
        end = text.index(word, end) + len(word)
    return text[:end]
