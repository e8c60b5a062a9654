"""Any corpus as a stream of records."""

import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from .detect import Reader, find_reader
from .formats.standoff import brat_partner, read_brat
from .language import CHINESE, is_chinese
from .options import Options
from .passage import Passage, with_fitting_offsets, without_rivals
from .record import Record
from .resize import grouped, within_limit
from .sources import Source, open_sources
from .summary import Summary
from .write import require_all_shards

# How many documents show whether a file is in Chinese.
_SAMPLE = 50
_NUMBERED_CHARACTER = re.compile(r".\d+", re.S)


def read_records(
    path: Path | str, *, summary: Summary | None = None, **options: Any
) -> Generator[Record, None, None]:
    """The documents of a file, a folder or an archive. `options` are the fields of `Options`.

    `summary` takes note of the formats, the language and the repairs.
    """
    settings, summary = Options(**options), summary or Summary()
    empty, seen = True, dict[int, int]()
    with ExitStack() as stack:
        for source, form, reader in _readers(Path(path), settings, stack):
            summary.forms.add(form)
            items = reader(settings, summary)
            if form in ("json", "table") and not settings.format:
                items = with_fitting_offsets(without_rivals(items, source.name, seen), source.name)
            records = _records(items, form, settings.lang, summary)
            for record in grouped(records, settings.group) if settings.group else records:
                empty = False
                yield from _checked(record, source, summary)
    if empty:
        of_domain = f" of the domain '{settings.domain}'" if settings.domain else ""
        raise InputError(f"{path}: holds no sentences{of_domain}")


def recorded_lang(path: Path | str, **options: Any) -> str | None:
    """The language that a converted corpus records. Chinese is also known by its characters."""
    summary = Summary()
    with closing(read_records(path, summary=summary, **options)) as records:
        next(records)
    return summary.lang


def _readers(
    path: Path, options: Options, stack: ExitStack
) -> Iterator[tuple[Source, str, Reader]]:
    if (path / "train.spacy").exists() and (path / "test.spacy").exists():
        raise InputError(f"{path}: would mix training and test data; name one of its splits")
    sources = stack.enter_context(open_sources(path))
    if path.suffix != ".spacy" or path.is_dir():
        require_all_shards(source.name for source in sources)
    # One file of a brat pair stands for both.
    if partner := brat_partner(path):
        sources += stack.enter_context(open_sources(partner))
    by_name = {(source.plain_name.with_suffix(""), source.suffix): source for source in sources}
    for source in sources:
        stem = source.plain_name.with_suffix("")
        if source.suffix == ".txt" and (stem, ".ann") in by_name:
            continue
        if source.suffix == ".ann":
            text = by_name.get((stem, ".txt"))
            if text is None:
                raise InputError(f"{source.name}: the .txt file of the same name is missing")
            found: tuple[str, Reader] | None = ("brat", partial(read_brat, source, text))
        else:
            found = find_reader(source, options)
        if found:
            if options.domain and found[0] != "dump":
                raise InputError(f"{source.name}: is not a dump, so it has no domains")
            yield source, *found


def _records(
    items: Iterator[Record | Passage], form: str, lang: str | None, summary: Summary
) -> Iterator[Record]:
    """Tokens for raw text, and no spaces for Chinese."""
    sample = list(islice(items, _SAMPLE))
    texts = (x.text[:2000] if isinstance(x, Passage) else " ".join(x.words[:1000]) for x in sample)
    chinese = is_chinese(" ".join(texts))
    if chinese and summary.lang is None:
        summary.lang = CHINESE
    if chinese and lang in (None, "xx"):
        lang = CHINESE
    # A DocBin is read as spaCy would read it.
    unspaced = (chinese or lang == CHINESE) and form != "docbin"
    words = [word for item in sample if isinstance(item, Record) for word in item.words]
    # Some corpora add to each character its place in its word.
    with_number = sum(bool(_NUMBERED_CHARACTER.fullmatch(word)) for word in words)
    numbered = chinese and with_number > 0.9 * len(words)
    for item in chain(sample, items):
        if isinstance(item, Passage):
            item = item.tokenized(lang, summary.repairs)
        elif unspaced:
            item.spaces = [False] * len(item.words)
            if numbered:
                summary.repairs["position numbers taken off characters"] += len(item.words)
                item.words = [word[0] + word[1:].rstrip("0123456789") for word in item.words]
        if item.words:
            yield item
        else:
            summary.repairs["empty documents left out"] += 1


def _checked(record: Record, source: Source, summary: Summary) -> list[Record]:
    if repeated := len(record.entities) - len(set(record.entities)):
        summary.repairs["entities given twice, kept once"] += repeated
        record.entities = list(dict.fromkeys(record.entities))
    try:
        records = within_limit(record)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    if len(records) > 1:
        summary.repairs["documents cut to spaCy's limit of 1,000,000 characters"] += 1
    return records


def require_lang(path: Path, lang: str | None, **reading: Any) -> None:
    """Refuse a corpus that records another language than a pipeline's."""
    if (recorded := recorded_lang(path, **reading)) not in (None, lang):
        raise InputError(
            f"{path}: is in '{recorded}', but the pipeline is in '{lang}'; "
            f"train with --nlp.lang {recorded}"
        )
