"""`fgner package`."""

from pathlib import Path

import typer

from .app import app


@app.command()
def package(
    model: Path = typer.Argument(help="A trained pipeline's folder."),
    name: str = typer.Option(help="The name that spacy.load will take."),
    output: Path = typer.Option(Path("packages"), "--output", "-o", help="Where the wheels go."),
    version: str | None = typer.Option(None, help="By default the pipeline's own, plus a hash."),
    code: Path | None = typer.Option(None, help="A Python file that registers your functions."),
) -> None:
    """Make a wheel for which spacy.load("NAME") works, and the spacy_fgner wheel that it needs."""
    from ..recipes.package import package_pipeline

    wheel, own = package_pipeline(model, name, output, version, code)
    typer.echo(f'Install both with:  pip install {own} {wheel}\nThen:  spacy.load("{name}")')
