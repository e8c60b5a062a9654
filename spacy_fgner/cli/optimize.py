"""`fgner optimize`."""

import os
from pathlib import Path

import typer

from .app import app


@app.command()
def optimize(
    model: str = typer.Argument(help="A trained pipeline: a folder or an installed package."),
    dev: Path = typer.Option(help="Labelled data on which F1 and speed are measured."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder to write."),
    text: list[Path] = typer.Option(
        [], help="Text like yours, labelled or not, to refit on. Without it, half of dev is used."
    ),
    words: int = typer.Option(100_000, min=1, help="The most words to refit on."),
    layers: list[float] = typer.Option(
        [], min=0, max=1, help="A share of the layers to try. By default 0.67, 0.83 and then 1."
    ),
    tolerance: float = typer.Option(0.5, min=0, help="The most points of F1 that may be lost."),
    encoding: str = typer.Option("utf-8", help="The encoding of the --text files."),
) -> None:
    """Write a copy of a pipeline that is faster on a CPU: fewer layers, on 8-bit integers."""
    # The speeds that matter here are the CPU's.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    from ..recipes.optimize import SHARES
    from ..recipes.optimize import optimize as run

    shares = sorted(layers) or SHARES
    run(
        model,
        dev,
        output,
        texts=text,
        words=words,
        shares=shares,
        tolerance=tolerance,
        encoding=encoding,
    )
    typer.echo(f"Wrote {output}")
