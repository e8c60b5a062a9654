"""Text and entities apart, tied by character offsets: PubTator and brat."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import InputError
from ..options import Options
from ..passage import Passage
from ..sources import Source
from ..summary import Summary

PUBTATOR_TEXT = re.compile(r"([^\s|]+)\|([ta])\|(.*)")
_EDGES = r"\d{1,12} \d{1,12}"
_BRAT_ENTITY = re.compile(rf"T\S*\s+(\S+)\s+({_EDGES}(?:;{_EDGES})*)(?:\s(.*))?")
_BRAT_OTHER = re.compile(r"[REAMN#*]\S*\s")


def read_pubtator(source: Source, options: Options, summary: Summary) -> Iterator[Passage]:
    """Offsets count over the title, one space and the abstract."""
    passage: Passage | None = None
    for number, line in enumerate(source.lines(options.encoding), 1):
        text, cells = PUBTATOR_TEXT.match(line), [cell.strip() for cell in line.split("\t")]
        name = text[1] if text else cells[0]
        if text and text[2] == "t":
            if passage:
                yield passage
            passage = Passage(text[3], id=name)
        elif not line.strip() or line.startswith("#"):
            continue
        elif passage is None or name != passage.id:
            raise source.error(number, "does not start with the id of the title line above it")
        elif text:
            passage.text += f" {text[3]}" if text[3] else ""
        elif len(cells) >= 5 and re.fullmatch(_EDGES, f"{cells[1]} {cells[2]}"):
            try:
                passage.mark(int(cells[1]), int(cells[2]), cells[4], summary.repairs, cells[3])
            except InputError as error:
                raise source.error(number, error) from None
        elif len(cells) >= 4 and cells[1][:1].isalpha():
            summary.repairs["relations left out"] += 1
        else:
            raise source.error(number, "is not id, start, end, mention and type between TABs")
    if passage:
        yield passage


def brat_partner(path: Path) -> Path | None:
    """The .ann file of a .txt file, or the other way round."""
    other = {".txt": ".ann", ".ann": ".txt"}.get(path.suffix.lower())
    if other is None or not path.is_file():
        return None
    return next(filter(Path.is_file, map(path.with_suffix, (other, other.upper()))), None)


def read_brat(
    source: Source, text_source: Source, options: Options, summary: Summary
) -> Iterator[Passage]:
    """`source` is the .ann file."""
    lines = list(source.lines(options.encoding))
    text = "".join(text_source.blocks(options.encoding, newline=""))
    repairs: Counter[str] = Counter()
    try:
        passage = _brat_passage(source, lines, text, repairs)
    except InputError:
        if "\r\n" not in text:
            raise
        repairs["brat texts whose offsets count CRLF as one character"] += 1
        passage = _brat_passage(source, lines, text.replace("\r\n", "\n"), repairs)
    summary.repairs.update(repairs)
    yield passage


def _brat_passage(
    source: Source, lines: Sequence[str], text: str, repairs: Counter[str]
) -> Passage:
    passage, found = Passage(text, id=source.plain_name.stem), Counter[str]()
    for number, line in enumerate(map(str.strip, lines), 1):
        if entity := _BRAT_ENTITY.fullmatch(line):
            edges = [int(edge) for edge in re.split("[ ;]", entity[2])]
            start, end, mention = min(edges), max(edges), entity[3]
            fragments = [text[s:e] for s, e in zip(edges[::2], edges[1::2], strict=True)]
            if len(fragments) > 1 and mention and mention.split() == " ".join(fragments).split():
                found["discontinuous entities read from their first to their last part"] += 1
                mention = None
            try:
                passage.mark(start, end, entity[1], found, mention)
            except InputError as error:
                raise source.error(number, error) from None
        elif _BRAT_OTHER.match(line):
            found["relations, events, attributes and notes left out"] += 1
        elif line:
            raise source.error(number, "is not a brat annotation")
    repairs.update(found)
    return passage
