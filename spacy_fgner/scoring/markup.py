"""Entities highlighted in HTML, and the self-contained page around them."""

import zlib
from collections.abc import Collection, Iterable
from html import escape

from ..tags.entity import Entity, outer_first

PAGE_END = "</body>\n</html>\n"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: #fff;
       max-width: 75rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin-top: 2rem }
summary { cursor: pointer; font-weight: 600; padding: .4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child { text-align: left }
.row { display: flex; flex-wrap: wrap; gap: 0 3rem }
.scroll { overflow-x: auto }
.matrix { font-size: 13px }
.matrix td { text-align: center; padding: .15rem .3rem; border: 1px solid #eee }
.matrix thead td { writing-mode: vertical-rl; text-align: right; font-weight: 600; border: 0 }
.matrix th { white-space: nowrap; position: sticky; left: 0; background: #fff }
article { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); align-items: baseline;
          column-gap: 1rem; padding: .5rem 0; border-top: 1px solid #ddd }
article > span { color: #5a5f66; font-size: 13px }
article > p { margin: 0; line-height: 2.1; white-space: pre-wrap }
mark { color: inherit; background: hsl(var(--hue) 75% 90%); border-radius: .3em;
       border: 1px solid hsl(var(--hue) 40% 65%); padding: .2em .25em }
mark mark { padding: 0 .2em }
mark::after { content: attr(data-label); margin-left: .4em; font-size: .7em; font-weight: 600;
              unicode-bidi: isolate }
mark.stressed { outline: 2px solid #c5221f }
"""


def page_start(title: str) -> str:
    return (
        '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n<h1>{escape(title)}</h1>\n"
    )


def captioned(
    caption: str, text: str, entities: Iterable[Entity], stressed: Collection[Entity | None] = ()
) -> str:
    """One line of an `<article>`: a caption, and a text with its entities."""
    return f'<span>{escape(caption)}</span><p dir="auto">{_marked(text, entities, stressed)}</p>'


def _marked(text: str, entities: Iterable[Entity], stressed: Collection[Entity | None]) -> str:
    """Nested entities become nested marks. One that crosses another's end is marked in parts."""
    starting: dict[int, list[Entity]] = {}
    for entity in outer_first(sorted(entities)):
        starting.setdefault(entity.start, []).append(entity)
    ends = {entity.end for group in starting.values() for entity in group}
    parts, done = [], 0
    around: list[Entity] = []
    for position in sorted({*starting, *ends, len(text)}):
        parts.append(escape(text[done:position]))
        done = position
        closed = []
        while any(entity.end == position for entity in around):
            closed.append(around.pop())
            parts.append("</mark>")
        for entity in [e for e in closed[::-1] if e.end > position] + starting.get(position, []):
            around.append(entity)
            parts.append(_opening(entity.label, entity in stressed))
    return "".join(parts)


def _opening(label: str, stressed: bool) -> str:
    hue = zlib.crc32(label.encode()) % 360
    style = ' class="stressed"' if stressed else ""
    return f'<mark data-label="{escape(label)}" style="--hue:{hue}"{style}>'
