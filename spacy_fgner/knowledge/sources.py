"""The entries in any files, folders and archives. Each file's form is told by its first line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..corpora.sources import Source, open_sources
from ..errors import InputError
from ..progress import counted
from .entry import Entry
from .glossary import read_objects, read_table
from .wiki import read_dumps, read_extracted


def read_entries(
    paths: Sequence[Path], encoding: str = "utf-8", counts: Counter[str] | None = None
) -> Iterator[Entry]:
    """`counts` receives the numbers of entries, of aliases, and of pages that define nothing."""
    counts = Counter() if counts is None else counts
    with ExitStack() as stack:
        sources = [source for path in paths for source in stack.enter_context(open_sources(path))]
        for entry in counted(_entries(sources, encoding), "Indexing", "entries"):
            if entry.definition or entry.from_glossary:
                counts["entries"] += 1
                counts["aliases"] += len(entry.aliases)
                yield entry
            else:
                counts["empty"] += 1
    if not counts["entries"]:
        raise InputError(f"{', '.join(map(str, paths))}: holds no entries")


def _entries(sources: Sequence[Source], encoding: str) -> Iterator[Entry]:
    dumps = []
    for source in sources:
        first = next(filter(str.strip, source.lines(encoding)), "").lstrip()
        if first.startswith(("<mediawiki", "<?xml")):
            dumps.append(source)
        elif first.startswith("<doc "):
            yield from read_extracted(source, encoding)
        elif first.startswith(("{", "[")) and source.suffix not in (".csv", ".tsv"):
            yield from read_objects(source, encoding)
        elif first:
            yield from read_table(source, encoding)
    yield from read_dumps(dumps)
