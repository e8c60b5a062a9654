"""Spans and tokens at character offsets, as exports spell them, checked against their text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any
from unicodedata import normalize

import regex

from ...errors import InputError
from ..passage import Passage
from .cells import plain_name

START_KEYS = ("startchar", "startoffset", "start")
END_KEYS = ("endchar", "endoffset", "end")
LABEL_KEYS = ("label", "labels", "type", "entitytype", "entitygroup", "entity", "tag")
# These may hold the mention, or something else: an id, or a word as a model spells it.
_MENTION_KEYS = ("mention", "spantext", "entitytext", "surface", "word", "entity")
_INSIDE_WORD = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}])[\p{Ll}\p{M}]")
_OFFSET = re.compile(r"([0-9]{1,12})(\.0)?")


def mark_spans(passage: Passage, spans: list, repairs: Counter[str]) -> None:
    text = passage.text
    # The text as it may have been before a system split its accents off, or doubled its breaks.
    earlier = normalize("NFC", text.replace("\r\n", "\n"))
    for span in spans:
        if isinstance(span, dict) and span.get("answer") == "reject":
            repairs["rejected spans left out"] += 1
            continue
        for start, end, label, mention in _span_fields(span, text):
            # Label Studio writes a line break in a mention as \n.
            if mention and "\\n" in mention and "\\n" not in text[start:end]:
                mention = mention.replace("\\n", "\n")
            if mention and text[start:end] != mention:
                start, end = _recounted(text, start, end, mention, repairs)
            if not mention and _cuts(text, start, end) and not _cuts(earlier, start, end):
                raise InputError(
                    f"offsets {start} to {end} give {text[start:end]!r:.60}; they fit the text "
                    "only with its accents composed (NFC) and its line breaks as LF"
                )
            passage.mark(start, end, label, repairs, mention or None)


def token_bounds(tokens: Any, passage: Passage) -> list[tuple[int, int]] | None:
    """Prodigy's tokens, where they cover the text in order. They also show a later edit of it."""
    if not isinstance(tokens, list) or not all(isinstance(token, dict) for token in tokens):
        return None
    text, reach = passage.text, max((entity.end for entity in passage.entities), default=0)
    bounds, done, covering = [], 0, True
    for token in tokens:
        start, end, word = token.get("start"), token.get("end"), token.get("text")
        if not (isinstance(start, int) and isinstance(end, int)):
            return None
        found = text[start:end]
        # Word pieces are spelled in their own way, and then are nowhere in the text.
        checked = isinstance(word, str) and start < min(end, reach)
        if checked and word.lower() != found.lower() and word in text:
            raise InputError(
                f"the token {word!r:.60} is not at offsets {start} to {end}; "
                "was the text changed after it was labelled?"
            )
        covering &= done <= start <= end <= len(text) and not text[done:start].strip()
        if found.strip():
            bounds.append((start, end))
        done = end
    return bounds if covering and not text[done:].strip() else None


def plain_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Keys in letters alone. Of `text` and `text_2`, the shorter wins."""
    plain = {plain_name(str(key)): value for key, value in fields.items()}
    if len(plain) < len(fields):
        for key in sorted(fields, key=lambda key: -len(str(key))):
            plain[plain_name(str(key))] = fields[key]
    return plain


def objects(values: Any) -> list[dict]:
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise InputError(f"expected JSON objects, not {values!r:.80}")
    return values


def first(fields: Mapping[str, Any], keys: Sequence[str], kind: type | tuple[type, ...]) -> Any:
    return next((fields[key] for key in keys if isinstance(fields.get(key), kind)), None)


def _span_fields(span: Any, text: str) -> Iterator[tuple[int, int, str, str | None]]:
    if isinstance(span, list | tuple):
        span = dict(zip(("start", "end", "label", "mention"), span, strict=False))
    fields = plain_fields(objects([span])[0])
    start, end = (
        _OFFSET.fullmatch(str(first(fields, keys, (int, float, str))).strip())
        for keys in (START_KEYS, END_KEYS)
    )
    labels = first(fields, LABEL_KEYS, (str, list))
    labels = [labels] if isinstance(labels, str) else labels
    if not (start and end and labels and all(isinstance(label, str) for label in labels)):
        raise InputError(f"{span!r:.80} is not a span with a start, an end and the name of a type")
    mention = first(fields, ("text",), str)
    if mention is None and (other := first(fields, _MENTION_KEYS, str)) and other not in labels:
        is_mention = text.startswith(other, int(start[1])) or other in text
        mention = other if is_mention else None
    for label in labels:
        yield int(start[1]), int(end[1]), label, mention


def _cuts(text: str, start: int, end: int) -> bool:
    return end > len(text) or any(_INSIDE_WORD.match(text, edge) for edge in (start, end))


def _recounted(
    text: str, start: int, end: int, mention: str, repairs: Counter[str]
) -> tuple[int, int]:
    """The offsets in characters, where counting in another way finds the very mention."""
    for repair, places in _other_counts(text).items():
        left, right = bisect_left(places, start), bisect_left(places, end)
        if text[left:right].replace("\r\n", "\n") == mention.replace("\r\n", "\n"):
            repairs[repair] += 1
            return left, right
    return start, end


@lru_cache(maxsize=1)
def _other_counts(text: str) -> dict[str, list[int]]:
    """The offset of each character: JavaScript counts an emoji twice, and a CR may be new."""
    widths = {
        "offsets read as UTF-16 code units": [1 + (c > "\uffff") for c in text],
        "offsets that count CRLF as one character": [int(c != "\r") for c in text],
    }
    return {
        repair: list(accumulate(own, initial=0)) for repair, own in widths.items() if {*own} != {1}
    }
