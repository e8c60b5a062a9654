"""`fgner probe`."""

from pathlib import Path

import typer

from ..errors import InputError
from .app import app


@app.command()
def probe(
    encoders: list[str] = typer.Argument(
        help="Hugging Face models, trained pipelines, or folders with ELMo's two files."
    ),
    train: Path = typer.Option(help="Annotated data to fit the probes on."),
    dev: Path = typer.Option(help="Annotated data to score them on."),
    output: Path = typer.Option(Path("probe.png"), "--output", "-o", help="A PNG, SVG or PDF."),
    max_words: int = typer.Option(20_000, min=1, max=200_000, help="Words to use of each file."),
) -> None:
    """Fit a linear probe on each layer of an encoder, and plot F1 by layer."""
    from ..recipes.probe import plot
    from ..recipes.probe import probe as run

    if output.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{output}: name a .png, .svg or .pdf file")
    results = {}
    for name in encoders:
        results[name] = run(name, train, dev, max_words)
        typer.echo(f"{name}\nLayer  Boundary F1  Typed F1")
        for layer, boundary, typed in results[name]:
            typer.echo(f"{layer:5}{100 * boundary:13.1f}{100 * typed:10.1f}")
    plot(dict(results), output)
    typer.echo(f"The figure is in {output}.")
