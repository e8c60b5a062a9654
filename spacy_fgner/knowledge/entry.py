"""One thing that a source describes, and the few words that define it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# How much of an article is searched, and how much of a definition is kept, in characters.
MAX_TEXT = 2000
MAX_DEFINITION = 300

_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
# The full stop of an initial or of "Dr." ends no sentence.
_SENTENCE_END = re.compile(r"[.。](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?:\s+[A-Z\"]|\s*$|(?<=。))")
_COPULA = re.compile(r" (?:is|was|are|were) (?:an? |the )?|是(?:一[个位名种部款家])?")
_LIST_OF_MEANINGS = re.compile(r"refers? to:?$|可以指[:：]?$")
_WORD = re.compile(r"\w{2,}")


class Entry(NamedTuple):
    """`text` is searched; `definition` is what the tagger reads."""

    title: str
    definition: str
    text: str
    aliases: Sequence[str] = ()
    from_glossary: bool = False


def glossary_entry(name: str, kind: str, description: str, aliases: Sequence[str]) -> Entry:
    """The type stands first, so that it is the last thing to be cut."""
    text = _one_line(", ".join(filter(None, (kind, description))))
    return Entry(_one_line(name), text[:MAX_DEFINITION], text[:MAX_TEXT], aliases, True)


def article_entry(title: str, text: str, aliases: Sequence[str] = ()) -> Entry:
    """The definition is empty for a page without text, or one that only lists other pages."""
    title, text = _one_line(title), text.lstrip().removeprefix(f"{title}\n").strip()[:MAX_TEXT]
    return Entry(title, _definition(title, text), text, aliases)


def _definition(title: str, text: str) -> str:
    """The first sentence, without brackets and without the subject that repeats the title."""
    opening, found = text[: 2 * MAX_DEFINITION].partition("\n")[0], 1
    while found:
        opening, found = _BRACKETS.subn("", opening)
    copula = _COPULA.search(opening)
    subject = opening[: copula.start()].lower() if copula else ""
    repeats = any(word in subject for word in _WORD.findall(title.lower()) or [title.lower()])
    # An early full stop may be the name's own, as in "Acme Inc. Records".
    if copula and repeats and not _SENTENCE_END.search(opening, len(title) + 1, copula.end()):
        opening = opening[copula.end() :]
    end = _SENTENCE_END.search(opening)
    sentence = _one_line(opening[: end.start()] if end else opening).replace(" ,", ",")
    lists_others = _LIST_OF_MEANINGS.search(sentence[-12:]) or title.endswith("(disambiguation)")
    return "" if lists_others else sentence[:MAX_DEFINITION]


def _one_line(text: str) -> str:
    return " ".join(text.split())
