"""A gold file and a file of predictions, side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from ..corpora.record import Record
from ..errors import InputError
from ..tags.entity import Entity
from .offsets import carry
from .pair import Pair


class _Token(NamedTuple):
    """A token without white space, and the length and type of each entity that it opens."""

    text: str
    pre_split: bool
    opens: list[tuple[int, str]]


def pair_records(gold: Iterable[Record], predicted: Iterable[Record], name: str) -> Iterator[Pair]:
    """One pair for each gold document; the predictions, from file `name`, may be cut elsewhere.

    Two files that both give tokens must give the same. Where one gives plain text, its tokens are
    only our reader's, so the characters must be the same.
    """
    stream = (token for record in predicted for token in _tokens(record))
    for number, record in enumerate(gold, 1):
        place = f"{name}: differs from gold document {number}"
        expected = list(_tokens(record))
        visible = "".join(token.text for token in expected)
        got = _take(stream, len(visible))
        _check_same(expected, got, place)
        text = _text(record)
        # An entity that runs past the document is wrong; the mark gives it an end that no gold has.
        found = [e._replace(end=min(e.end, len(visible) + 1)) for e in _entities(got)]
        mark = "…" if any(entity.end > len(visible) for entity in found) else ""
        answers, found = (
            carry(e, visible + mark, text + mark) for e in (_entities(expected), found)
        )
        yield Pair.of(text + mark, answers, found, record.annotated)
    if extra := next(stream, None):
        raise InputError(f"{name}: goes on with {extra.text!r} after the gold file has ended")


def _tokens(record: Record) -> Iterator[_Token]:
    words = ["".join(word.split()) for word in record.words]
    offsets = list(accumulate(map(len, words), initial=0))
    opens = defaultdict(list)
    for start, end, label in record.entities:
        if offsets[end] > offsets[start]:
            opens[offsets[start]].append((offsets[end] - offsets[start], label))
    for word, offset in zip(words, offsets, strict=False):
        if word:
            yield _Token(word, record.spaces is None, opens.get(offset, []))


def _take(stream: Iterator[_Token], characters: int) -> list[_Token]:
    tokens = []
    while characters > 0 and (token := next(stream, None)):
        tokens.append(token)
        characters -= len(token.text)
    return tokens


def _entities(tokens: list[_Token]) -> list[Entity]:
    offsets = accumulate((len(token.text) for token in tokens), initial=0)
    return [
        Entity(offset, offset + length, label)
        for token, offset in zip(tokens, offsets, strict=False)
        for length, label in token.opens
    ]


def _check_same(expected: list[_Token], got: list[_Token], place: str) -> None:
    separator = " " if all(token.pre_split for token in expected + got) else ""
    ours, theirs = ("".join(t.text + separator for t in tokens) for tokens in (expected, got))
    if ours == theirs:
        return
    agreed = len(commonprefix([ours, theirs]))

    def differing(tokens: list[_Token]) -> tuple[int, str]:
        ends = accumulate(len(token.text + separator) for token in tokens)
        index = sum(end <= agreed for end in ends)
        return index + 1, repr(tokens[index].text) if index < len(tokens) else "the end"

    (number, wanted), (_, given) = differing(expected), differing(got)
    raise InputError(f"{place} at token {number}: expected {wanted}, found {given}")


def _text(record: Record) -> str:
    """For reading only: with an empty line between sentences, as excerpts expect."""
    spaces = record.spaces or [True] * len(record.words)
    parts = [word + " " * space for word, space in zip(record.words, spaces, strict=True)]
    for start in record.sentence_starts[1:]:
        parts[start - 1] = record.words[start - 1] + "\n\n"
    return "".join(parts)
