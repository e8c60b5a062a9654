"""The size of corpora, and of each domain of a dump."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from ..progress import counted
from .build import SPLITS
from .formats.dump import BAD_SHARE, domain_of, parse_dump
from .read import read_records
from .sources import open_sources
from .summary import Summary

COLUMNS = ("corpus", "documents", "sentences", "tokens", "entities", "types")


def survey(path: Path, **options: Any) -> dict[str, Summary]:
    """One summary for each split of a converted corpus, for each domain of a dump, or for all."""
    splits = [path / f"{split}.spacy" for split in SPLITS]
    if splits := [split for split in splits if split.exists()]:
        return {str(split): _count(split, **options) for split in splits}
    first = Summary()
    next(read_records(path, summary=first, **options))
    if "dump" in first.forms and not options.get("domain"):
        return _by_domain(path, options.get("encoding", "utf-8"))
    return {str(path): _count(path, **options)}


def row(name: str, summary: Summary) -> tuple[str, int, int, int, int, int]:
    types = summary.types
    return name, summary.documents, summary.sentences, summary.tokens, types.total(), len(types)


def _count(path: Path, **options: Any) -> Summary:
    summary = Summary()
    for record in counted(read_records(path, **options), "Counting"):
        summary.add(record)
    return summary


def _by_domain(path: Path, encoding: str) -> dict[str, Summary]:
    """Smallest first, as Lothritz et al. list them."""
    domains: dict[str, Summary] = defaultdict(Summary)
    read = Summary()
    with open_sources(path) as sources:
        for source in sources:
            prefix = f"{source.plain_name.name}: " if len(sources) > 1 else ""
            lines = enumerate(source.lines(encoding), 1)
            for line, record in counted(parse_dump(source, lines, BAD_SHARE, read), "Counting"):
                domains[prefix + domain_of(line) or str(path)].add(record)
    for repair in read.repair_lines():
        print(repair, file=sys.stderr)
    return dict(sorted(domains.items(), key=lambda item: item[1].sentences))
