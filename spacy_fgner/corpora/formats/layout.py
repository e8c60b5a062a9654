"""Which columns of a file hold the tokens and the tags, judged by its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...errors import InputError
from ..options import Options
from .cells import (
    SEPARATORS,
    TAG_NAMES,
    TOKEN_NAMES,
    Dialect,
    find_column,
    names_tokens_and,
    plain_name,
)
from .tags import Tags, is_tag

DOCUMENT_MARK = re.compile(
    r"\s*\"?(-DOCSTART-|<(HEADLINE|DOC)>$|#\s*(newdoc|doc_id|document_id)\b)", re.I
)
_SENTENCE_NAMES = [
    stem + ending
    for ending in ("id", "idx", "index", "no", "nr", "num", "number", "")
    for stem in ("sentence", "sent")
]
_DOCUMENT_NAMES = ("documentid", "docid", "document", "doc")
# Phrase chunks are spelled like entities, and often stand in the column before them.
_CHUNK = re.compile(r"[BIESLU]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC)")

Column = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """`sentence` and `document` are the columns that number them, where there are such."""

    dialect: Dialect
    width: int
    token: int
    tags: Sequence[int]
    sample_tags: Sequence[str]
    sentence: int | None
    document: int | None
    has_documents: bool


def find_layout(lines: Sequence[str], options: Options) -> Layout | None:
    """Of the separators that give a column of tags, the one that fits the most lines."""
    found = []
    for separator in SEPARATORS:
        if any(separator in line for line in lines):
            dialect = Dialect.of(lines, separator, names_tokens_and(options.tag_columns))
            if fit := _fit(dialect, lines, options):
                found.append(fit)
                # Tokens between TABs may hold spaces, which also separate a few stray lines.
                if fit[0] > (0.5 if separator == "\t" else 0.95):
                    return fit[1]
    return max(found, key=lambda fit: fit[0])[1] if found else None


def trimmed(row: list[str], width: int = 0) -> list[str]:
    """Without spaces around the cells, and without empty cells beyond `width`."""
    cells = [cell.strip(" ") for cell in row]
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    return cells


def _fit(dialect: Dialect, lines: Sequence[str], options: Options) -> tuple[float, Layout] | None:
    rows = [cells for row in dialect.sample(lines) if (cells := trimmed(row))]
    if dialect.separator == " ":
        rows = [row if row[0] else row[1:] for row in rows]
    has_documents = any(DOCUMENT_MARK.match(" ".join(row)) for row in rows)
    rows = [row for row in rows if not DOCUMENT_MARK.match(row[0])]
    rows = [row for row in rows if not row[0].startswith("#")] or [r for r in rows if is_tag(r[-1])]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return None
    names = dialect.names
    if dialect.header:
        width = max(len(trimmed(list(names))), widths.most_common(1)[0][0])
        fitting = [(row + [""] * width)[:width] for row in rows if 1 < len(row) <= width]
    else:
        # Of two widths that are as frequent, the narrower lacks a cell.
        width = max(widths, key=lambda size: (widths[size], size))
        fitting = [row for row in rows if len(row) == width]
    if len(fitting) < len(rows) / 3:
        return None
    columns = list(zip(*fitting, strict=True))
    tags = _chosen(options.tag_columns, names, width) or _tag_columns(columns, names)
    token = find_column(names, TOKEN_NAMES) if names else _token_column(columns, tags)
    if not tags or token is None or token in tags:
        return None
    if names and 2 * sum(len(cell.split()) > 2 for cell in columns[token]) > len(fitting):
        raise InputError(
            f"the column '{names[token]}' holds sentences, but none says where their entities are; "
            "add the columns start and end, or mark them in the text as [Miles Davis](artist)"
        )
    sentence = find_column(names, _SENTENCE_NAMES)
    if sentence in (None, token):
        sentence = next((at for at in range(token) if _numbers_sentences(columns[at])), None)
    document = find_column(names, _DOCUMENT_NAMES)
    sample = [tag for column in tags for tag in columns[column] if tag]
    has_documents |= document is not None
    layout = Layout(dialect, width, token, tags, sample, sentence, document, has_documents)
    return len(fitting) / len(rows), layout


def _chosen(wanted: Sequence[str], names: Sequence[str], width: int) -> list[int]:
    found = [int(x) - 1 if x.isdecimal() else find_column(names, [plain_name(x)]) for x in wanted]
    columns = [column for column in found if column is not None and 0 <= column < width]
    if len(columns) < len(wanted):
        raise InputError(f"--tag-column {' '.join(wanted)}: the file has no such column")
    return columns


def _tag_columns(columns: Sequence[Column], names: Sequence[str]) -> list[int]:
    """Several are layers of nested entities."""
    tagged = [at for at, column in enumerate(columns) if _holds_tags(column)]
    if len(tagged) == len(columns):
        # A few tokens, such as "I", can all look like tags.
        tagged = tagged[1:]
    layers = [at for at in tagged if not _holds_syntax(columns[at])]
    if not any(len(tag) > 1 for at in layers for tag in columns[at]):
        if (named := find_column(names, TAG_NAMES)) is not None and named not in layers:
            return [named]
        # Bare positions, or types without a position, or numbers.
        plain = [at for at in (0, len(columns) - 1) if _is_often_outside(columns[at])]
        return sorted({*tagged[-1:], *plain[-1:]})[-1:] if len(layers) < 2 else layers
    for first, second in pairwise(layers):
        if _repeats(columns[first], columns[second]):
            raise InputError(
                f"columns {first + 1} and {second + 1} hold much the same entities, like gold and "
                "predicted tags; pick one with --tag-column"
            )
    return layers


def _holds_tags(column: Column) -> bool:
    """Most cells are tags. Where none of them has a position, nearly all must be."""
    counts = Counter(column)
    tags = sum(count for cell, count in counts.items() if is_tag(cell))
    outside = counts["O"] + counts["o"]
    if counts.keys() == {"I"}:
        return False
    return 2 * tags >= len(column) and (tags > outside or 10 * tags >= 9 * len(column))


def _is_often_outside(column: Column) -> bool:
    return 5 * (column.count("O") + column.count("0")) >= len(column)


def _holds_syntax(column: Column) -> bool:
    """Phrase chunks, or the edges of words, which leave no token outside."""
    inside = [tag for tag in column if tag not in ("O", "o")]
    if len(inside) == len(column) and (len(column) > 200 or max(map(len, column)) == 1):
        return True
    return 2 * sum(bool(_CHUNK.fullmatch(tag)) for tag in inside) > len(inside)


def _repeats(first: Column, second: Column) -> bool:
    tags = Tags([*first, *second])
    one, other = (set(tags.entities([t if tags[t] else "O" for t in c])) for c in (first, second))
    return 2 * len(one & other) > max(len(one), len(other))


def _token_column(columns: Sequence[Column], tags: Sequence[int]) -> int | None:
    """The first column that is not one of tags, numbers or ids."""
    others = [at for at, column in enumerate(columns) if at not in tags and any(column)]
    for at in others[:-1]:
        column = columns[at]
        numbers = sum(bool(re.fullmatch(r"\d+([-.]\d+)?", cell)) for cell in column)
        is_index = numbers > 0.95 * len(column) and (len(column) > 1 or column[0] in "01")
        if not is_index and not _numbers_sentences(column):
            return at
    return others[-1] if others else None


def _numbers_sentences(column: Column) -> bool:
    """Ids repeat from row to row, which words and their indexes hardly do."""
    repeats = sum(one == other for one, other in pairwise(column))
    return 2 * repeats >= len(column) and any(map(str.isdigit, column[0]))
