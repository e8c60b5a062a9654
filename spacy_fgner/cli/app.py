"""The typer application that every command registers with."""

import typer

app = typer.Typer(
    help="Fine-grained named entity recognition with spaCy.",
    epilog="To begin, `fgner new DIR`. There, `python -m spacy project run all . --vars.corpus "
    "FILE` trains, scores and installs a model of your annotated file.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
