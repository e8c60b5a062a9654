"""`fgner tag`."""

import sys
from pathlib import Path
from typing import Literal

import typer

from ..errors import InputError
from ..output import whole
from .app import app

Input = Literal["lines", "paragraphs", "whole", "jsonl", "csv", "corpus"]
Output = Literal["jsonl", "conll", "csv", "docbin", "html"]
_SUFFIXES = {".conll": "conll", ".iob": "conll", ".csv": "csv", ".spacy": "docbin", ".html": "html"}


@app.command()
def tag(
    model: str = typer.Argument(help="A pipeline: a folder or an installed package."),
    file: Path | None = typer.Argument(None, help="Text, JSON Lines or CSV; else standard input."),
    output: Path | None = typer.Option(None, "--output", "-o", help="Else standard output."),
    output_format: Output | None = typer.Option(
        None, "--format", case_sensitive=False, help="Else by the output's suffix, or jsonl."
    ),
    input_format: Input | None = typer.Option(
        None, case_sensitive=False, help="Else recognised; plain text has a document a line."
    ),
    field: str | None = typer.Option(None, help="The key or column of the text, if not 'text'."),
    encoding: str = typer.Option("utf-8", help="The encoding of the input."),
) -> None:
    """Find the entities in text."""
    from ..recipes.load import load_pipeline
    from ..recipes.tag import write_docbin, write_text
    from ..recipes.tag_input import Reader

    file, output = (None if str(path) == "-" else path for path in (file, output))
    form = output_format or _SUFFIXES.get(output.suffix.lower() if output else "", "jsonl")
    if output is None and form == "docbin":
        raise InputError("a DocBin needs a file: add -o NAME.spacy")
    if output and output.exists():
        if file and output.resolve() == file.resolve():
            raise InputError(f"{output}: is the input; name another file to write")
        if form != "docbin" and not output.is_file():
            raise InputError(f"{output}: is not a plain file; name a file to write")
    nlp = load_pipeline(model)
    documents = Reader(nlp.lang or "xx", nlp.max_length, input_format, field, encoding).documents(
        file
    )
    if output is None:
        write_text(nlp, documents, form, sys.stdout.buffer)
    elif form == "docbin":
        write_docbin(nlp, documents, output)
    else:
        with whole(output) as draft, draft.open("wb") as written:
            write_text(nlp, documents, form, written)
