"""`fgner corpus`, `fgner split` and `fgner stats`."""

import csv
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from ..corpora.catalogue import catalogue, look_up
from ..corpora.labels import CATCH_ALL, LabelMap
from . import corpus_options as option
from .app import app


@app.command()
def corpus(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Corpora, or a family such as ewnertc. None lists all."),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="Gets a folder a corpus.")] = Path(
        "corpus"
    ),
    assets: Annotated[Path, typer.Option(help="Where files are found and downloaded.")] = Path(
        "assets"
    ),
    dump: Annotated[str, typer.Option(help="An EWNERTC dump: its path, or part of its name.")] = "",
    download: Annotated[bool, typer.Option(help="Download files that are missing.")] = True,
    encoding: Annotated[str | None, typer.Option(help="Such as latin-1.")] = None,
    seed: option.Seed = 0,
    shares: option.Shares = "80/10/10",
    top_types: option.TopTypes = None,
    catch_all: option.CatchAll = CATCH_ALL,
    limit: option.Limit = 0,
    group: option.Group = None,
    label_map: option.Map = None,
    types: option.Types = "",
) -> None:
    """Convert a catalogued corpus to corpus/NAME/, or list the catalogue."""
    if not names:
        _list_catalogue()
        return
    entries = [entry for name in names for entry in look_up(name)]

    from ..corpora.build import Shaping
    from ..corpora.convert import Converter
    from ..corpora.fetch import search_roots

    labels = LabelMap.parse(label_map or [], types)
    shaping = Shaping(seed, option.parse_shares(shares), 0, catch_all, limit, labels)
    roots = search_roots(assets)
    Converter(Path(), output, roots, shaping, top_types, group, encoding, download).convert(
        entries, dump
    )


@app.command()
def split(
    file: Annotated[Path, typer.Argument(help="An annotated file, folder or archive.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    seed: option.Seed = 0,
    shares: option.Shares = "80/10/10",
    top_types: option.TopTypes = None,
    catch_all: option.CatchAll = CATCH_ALL,
    limit: option.Limit = 0,
    lang: option.Lang = None,
    format: option.Format = None,
    encoding: option.Encoding = "utf-8",
    tag_column: option.TagColumn = None,
    tag_names: option.TagNames = "",
    domain: option.Domain = None,
    group: option.Group = None,
    label_map: option.Map = None,
    types: option.Types = "",
) -> None:
    """Split your own data into train.spacy, dev.spacy and test.spacy."""
    from ..corpora.build import Shaping
    from ..corpora.convert import convert_own

    labels = LabelMap.parse(label_map or [], types)
    shaping = Shaping(seed, option.parse_shares(shares), top_types or 0, catch_all, limit, labels)
    reading = option.reading(
        lang, tag_column, tag_names, group, format=format, encoding=encoding, domain=domain
    )
    convert_own(file, output, shaping, **reading)


@app.command()
def stats(
    files: Annotated[list[Path], typer.Argument(help="Annotated files, or converted corpora.")],
    by_type: Annotated[bool, typer.Option("--by-type", help="Count each entity type.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    lang: option.Lang = None,
    format: option.Format = None,
    encoding: option.Encoding = "utf-8",
    domain: option.Domain = None,
) -> None:
    """Count documents, sentences, tokens, entities and types. A dump gets a row a domain."""
    from ..corpora.stats import COLUMNS, row, survey
    from ..recipes.tag_output import inert

    reading = option.reading(lang, format=format, encoding=encoding, domain=domain)
    found = [item for file in files for item in survey(file, **reading).items()]
    rows: list[Sequence[str | int]] = [COLUMNS, *(row(*item) for item in found)]
    if by_type:
        rows = [("corpus", "type", "entities")]
        rows += [(name, *pair) for name, summary in found for pair in summary.types.most_common()]
    if as_csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows([map(inert, row) for row in rows])
        return
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for cell in rows[-1]]
    for line in cells:
        typer.echo("  ".join(map("{:{}{}}".format, line, sides, widths)).rstrip())


def _list_catalogue() -> None:
    for (family, _), group in groupby(catalogue().values(), lambda e: (e.family, e.credit)):
        entries = list(group)
        first = entries[0]
        downloads = any(file.url for file in first.files)
        source = (
            "bundled"
            if first.bundled
            else "downloads"
            if downloads
            else f"get it from {first.address}"
        )
        typer.echo(f"{family}: {first.credit}; {first.licence}; {source}")
        names = ", ".join(f"{entry.name}\N{NBSP}({entry.lang})" for entry in entries)
        typer.echo(
            fill(names, 100, initial_indent="    ", subsequent_indent="    ").replace(
                "\N{NBSP}", " "
            )
        )
