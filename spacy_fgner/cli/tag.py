"""`fgner tag`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import typer

from ..errors import InputError
from . import ray_options
from .app import app

Input = Literal["lines", "paragraphs", "whole", "jsonl", "csv", "parquet", "corpus"]
Output = Literal["jsonl", "conll", "csv", "docbin", "html", "parquet"]
_SUFFIXES = {
    ".conll": "conll",
    ".iob": "conll",
    ".csv": "csv",
    ".spacy": "docbin",
    ".html": "html",
    ".parquet": "parquet",
}
# JSON Lines under such a name would be a file that nothing opens.
_UNWRITTEN = (".xlsx", ".xls", ".ods", ".tsv", ".gz", ".bz2", ".xz", ".zip")


@app.command()
def tag(
    model: str = typer.Argument(help="A pipeline: a folder or an installed package."),
    file: Path | None = typer.Argument(
        None, help="Text, JSON Lines, CSV or Parquet, or a folder; else standard input."
    ),
    output: Path | None = typer.Option(None, "--output", "-o", help="Else standard output."),
    output_format: Output | None = typer.Option(
        None, "--format", case_sensitive=False, help="Else by the output's suffix, or jsonl."
    ),
    input_format: Input | None = typer.Option(
        None, case_sensitive=False, help="Else recognised; plain text has a document a line."
    ),
    field: str | None = typer.Option(None, help="The key or column of the text, if not 'text'."),
    encoding: str = typer.Option("utf-8", help="The encoding of the input."),
    ray: ray_options.Address = None,
    cpus: ray_options.Cpus = None,
    gpus: ray_options.Gpus = None,
    workers: int | None = typer.Option(None, min=1, help="With --ray: else as many as fit."),
) -> None:
    """Find the entities in text.

    By default a line of text gives a line of JSON, with each entity's offsets,
    type and confidence.
    """
    from ..progress import counted
    from ..recipes.tag import tagged, write_tagged
    from ..recipes.tag_input import Reader
    from ..runtime.cluster import joined
    from ..runtime.load import load_pipeline

    ray_options.check(ray, cpus=cpus, gpus=gpus, workers=workers)
    file, output = (None if str(path) == "-" else path for path in (file, output))
    suffix = output.suffix.lower() if output else ""
    if suffix in _UNWRITTEN and not output_format:
        raise InputError(f"{output}: cannot write {suffix}; name a .jsonl, {', '.join(_SUFFIXES)}")
    form = output_format or _SUFFIXES.get(suffix, "jsonl")
    if output is None and form == "docbin":
        raise InputError("a DocBin needs a file: add -o NAME.spacy")
    if output is None and form == "parquet":
        raise InputError("Parquet needs a file: add -o NAME.parquet")
    if output and output.exists():
        if file and output.resolve() == file.resolve():
            raise InputError(f"{output}: is the input; name another file to write")
        if form != "docbin" and not output.is_file():
            raise InputError(f"{output}: is not a plain file; name a file to write")
    # Ray's workers cannot read our standard input, and Ray writes its news to standard output.
    if ray and (file is None or file.is_fifo() or output is None):
        raise InputError("--ray takes no pipes: name a file or a folder to read, and -o FILE")
    nlp = load_pipeline(model)
    if file and " " in str(file) and not os.path.exists(file):
        raise InputError(f"{file}: no such file or folder; a text goes on standard input")
    reader = Reader(nlp.lang or "xx", nlp.max_length, input_format, field, encoding)
    if not (ray and file):
        documents: Iterable = reader.documents(file)
        # A count would run into what is typed or printed.
        if file and (output or not sys.stdout.isatty()):
            documents = counted(documents, "Tagging")
        write_tagged(tagged(nlp, documents, form), form, output)
        return
    del nlp
    with joined(ray, cpus or 1, gpus) as share:
        from ..recipes.tag_ray import tagged_on_ray

        batches = tagged_on_ray(model, reader, file, form, share, workers)
        write_tagged(counted(batches, "Tagging", "batches"), form, output)
