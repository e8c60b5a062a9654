"""The typer application that every command registers with."""

import typer

app = typer.Typer(
    help="Fine-grained named entity recognition with spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
