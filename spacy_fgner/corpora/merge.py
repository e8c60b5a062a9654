"""Several corpora as one, under one set of types."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from .labels import LabelMap, counting_types
from .read import read_records, recorded_lang
from .record import Record
from .summary import Summary


def common_lang(paths: Sequence[Path], **options: Any) -> str | None:
    langs = {lang: path for path in paths if (lang := recorded_lang(path, **options))}
    if len(langs) > 1:
        found = ", ".join(f"{path} is in '{lang}'" for lang, path in langs.items())
        raise InputError(f"{found}; pass --lang xx to mix languages")
    return next(iter(langs), None)


def merged(
    paths: Sequence[Path], labels: LabelMap, summary: Summary, *, plain: bool, **options: Any
) -> Iterator[Record]:
    """Unless `plain`, a type that a source never has is unknown in its documents, not absent."""
    seen = [Counter[str]() for _ in paths]
    if len(paths) > 1 and not plain:
        for path, types in zip(paths, seen, strict=True):
            types.update(
                e.label for record in read_records(path, **options) for e in record.entities
            )
    annotated = [frozenset(filter(None, map(labels.name, types))) for types in seen]
    every_type = frozenset().union(*annotated)
    for path, types, known in zip(paths, seen, annotated, strict=True):
        records = counting_types(read_records(path, summary=summary, **options), types)
        unknown = f"documents of {path} leave {', '.join(sorted(every_type - known))} unknown"
        # Sources may differ in language where the caller allows it.
        summary.lang = None
        for record in labels.apply(records, summary.repairs):
            if plain:
                record = replace(record, annotated=None)
            elif record.annotated is None and known != every_type:
                record = replace(record, annotated=known)
                summary.repairs[unknown] += 1
            yield record
    labels.check(found := set().union(*seen))
    labels.require_one_spelling(found)
