"""`fgner convert` and `fgner merge`: annotated files to one DocBin."""

from pathlib import Path
from typing import Annotated, Any

import typer

from . import corpus_options as option
from .app import app

Output = Annotated[Path, typer.Option("--output", "-o", help="The DocBin to write: NAME.spacy.")]


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="An annotated file, folder or archive.")],
    output: Output,
    lang: option.Lang = None,
    format: option.Format = None,
    encoding: option.Encoding = "utf-8",
    tag_column: option.TagColumn = None,
    tag_names: option.TagNames = "",
    spans_key: option.SpansKey = "entities",
    domain: option.Domain = None,
    group: option.Group = None,
    label_map: option.Map = None,
    types: option.Types = "",
) -> None:
    """Convert annotated data of any format to a DocBin."""
    reading = option.reading(
        lang,
        tag_column,
        tag_names,
        group,
        format=format,
        encoding=encoding,
        spans_key=spans_key,
        domain=domain,
    )
    _write([file], output, label_map or [], types, reading, plain=False)


@app.command()
def merge(
    files: Annotated[list[Path], typer.Argument(help="Annotated files, folders or archives.")],
    output: Output,
    label_map: option.Map = None,
    types: option.Types = "",
    plain: Annotated[
        bool,
        typer.Option("--plain", help="Take a type that a source lacks as absent, not unknown."),
    ] = False,
    lang: option.Lang = None,
    encoding: option.Encoding = "utf-8",
) -> None:
    """Merge corpora into one DocBin, under one set of types."""
    _write(files, output, label_map or [], types, option.reading(lang, encoding=encoding), plain)


def _write(
    files: list[Path],
    output: Path,
    pairs: list[str],
    types: str,
    reading: dict[str, Any],
    plain: bool,
) -> None:
    from ..corpora.labels import LabelMap
    from ..corpora.merge import common_lang, merged
    from ..corpora.summary import Summary
    from ..corpora.write import write_records

    option.check_apart(output, files)
    read = Summary()
    reading["lang"] = reading["lang"] or common_lang(files, **reading)
    records = merged(files, LabelMap.parse(pairs, types), read, plain=plain, **reading)
    option.print_summary(output, write_records(records, output, reading["lang"]), read)
