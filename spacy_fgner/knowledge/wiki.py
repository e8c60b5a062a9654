"""Wikipedia and its kin: MediaWiki XML dumps, and the output of WikiExtractor."""

import html
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from xml.etree.ElementTree import ParseError, iterparse

import mwparserfromhell
from mwparserfromhell.nodes import Node, Tag, Wikilink
from mwparserfromhell.wikicode import Wikicode

from ..corpora.sources import Source
from ..errors import InputError
from .entry import MAX_TEXT, Entry, article_entry

_TITLE = re.compile(r'<doc .*?title="(.*)"')
_LINK = re.compile(r"</?a\b[^<>]*>")
_HEADING = re.compile(r"^==.*==\s*$", re.M)
# Bold and italics, switches such as __NOTOC__, and indented notes above the first sentence.
_MARKUP = re.compile(r"'{2,}|__[A-Z]+__|^:.*", re.M)
_NOT_PROSE = {"ref", "table", "gallery", "imagemap", "math", "timeline"}
_MAX_LEAD = 50_000
# The parser takes minutes over thousands of brackets and tags that are never closed.
_MAX_OPEN = 50
_EDGE = re.compile(r"(\{\{|\[|<(?!br|hr|li)[a-z])|\}\}|\]|</|/>", re.I)
_FILES_AND_CATEGORIES = ("6", "14")


def read_extracted(source: Source, encoding: str) -> Iterator[Entry]:
    title, opened, size = None, 0, 0
    lines: list[str] = []
    for number, line in enumerate(source.lines(encoding), 1):
        if title is None:
            if match := _TITLE.match(line):
                title, opened, size, lines = _unescaped(match[1]), number, 0, []
            elif line.strip():
                raise source.error(number, 'expected <doc ... title="...">')
        elif line.startswith("</doc>"):
            yield article_entry(title, _LINK.sub("", _unescaped("\n".join(lines))))
            title = None
        elif line.startswith("<doc "):
            break
        elif size < MAX_TEXT:
            lines.append(line)
            size += len(line)
    if title is not None:
        raise source.error(opened, "this <doc> is never closed")


def read_dumps(sources: Iterable[Source]) -> Iterator[Entry]:
    """A redirect may stand anywhere in any part of a dump, so pages wait on disk until the end."""
    try:
        # SQLite keeps a database without a name in a temporary file, which even a kill removes.
        with closing(sqlite3.connect("")) as pages:
            pages.execute("CREATE TABLE pages (title, target, lead)")
            for source in sources:
                pages.executemany("INSERT INTO pages VALUES (?, ?, ?)", _pages(source))
            pages.execute("CREATE INDEX aliases ON pages (target, title) WHERE target IS NOT NULL")
            for title, lead in pages.execute("SELECT title, lead FROM pages WHERE target IS NULL"):
                redirects = pages.execute("SELECT title FROM pages WHERE target = ?", (title,))
                yield article_entry(title, lead, [alias for (alias,) in redirects])
    except sqlite3.OperationalError as error:
        raise InputError(f"no room for the pages in TMPDIR ({error})") from error


def _pages(source: Source) -> Iterator[tuple[str, str | None, str]]:
    """The title of each article, with the title it redirects to or else its lead."""
    hidden, text = {"file", "image", "category"}, ""
    with source.open() as raw:
        try:
            events = iterparse(raw, ("start", "end"))
            _, root = next(events)
            if not root.tag.endswith("mediawiki"):
                raise source.error(1, "is XML, but not a MediaWiki dump")
            for event, element in events:
                tag = element.tag.rpartition("}")[2] if event == "end" else ""
                if tag == "namespace" and element.get("key") in _FILES_AND_CATEGORIES:
                    hidden.add((element.text or "").lower())
                elif tag == "revision":
                    text = element.findtext("{*}text", "")
                    element.clear()
                elif tag == "page":
                    title, redirect = element.findtext("{*}title"), element.find("{*}redirect")
                    if title and element.findtext("{*}ns", "0") == "0":
                        if redirect is None:
                            yield title, None, _lead(text, hidden)
                        else:
                            yield title, redirect.get("title", ""), ""
                    text = ""
                    root.clear()
        except ParseError as error:
            raise source.error(error.position[0], f"not valid XML ({error.msg})") from None
        except LookupError as error:
            raise source.error(1, error) from None


def _lead(wikitext: str, hidden: Collection[str]) -> str:
    """The plain text above the first heading. Links into `hidden` namespaces show no text."""

    def is_prose(node: Node) -> bool:
        if isinstance(node, Wikilink):
            space, colon, _ = str(node.title).partition(":")
            return not colon or space.strip().lower() not in hidden
        return not isinstance(node, Tag) or str(node.tag).lower() not in _NOT_PROSE

    sections = _HEADING.split(wikitext[:_MAX_LEAD].lstrip(), maxsplit=2)
    lead = _MARKUP.sub("", next(filter(str.strip, sections), ""))
    depth = 0
    for edge in _EDGE.finditer(lead):
        depth = depth + 1 if edge[1] else max(depth - 1, 0)
        if depth > _MAX_OPEN:
            lead = lead[: edge.start()]
            break
    nodes = mwparserfromhell.parse(lead, skip_style_tags=True).nodes
    # The parser's own decoding of &#...; lets half a character through.
    text = Wikicode(list(filter(is_prose, nodes))).strip_code(normalize=False)
    return _unescaped(text).strip()[:MAX_TEXT]


def _unescaped(text: str) -> str:
    # Python refuses to read a number of thousands of digits.
    return html.unescape(re.sub(r"&(?=#\d{20})", "&amp;", text))
