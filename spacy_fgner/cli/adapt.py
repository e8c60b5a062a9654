"""`fgner adapt`."""

from pathlib import Path

import typer

from .app import app


@app.command()
def adapt(
    encoder: str = typer.Argument(help="A Hugging Face model's name, or its folder."),
    files: list[Path] = typer.Argument(help="Unlabelled text, in any form that `tag` reads."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder for --vars.encoder."),
    epochs: float = typer.Option(3.0, min=0.001, help="Passes over the text."),
    batch: int = typer.Option(16, min=1, help="Rows of 128 word pieces in a step."),
    rate: float = typer.Option(4e-5, min=0, help="The peak learning rate."),
    encoding: str = typer.Option("utf-8", help="The encoding of the files."),
) -> None:
    """Continue an encoder's masked-language-model training on your own text."""
    from ..recipes.adapt import adapt as run
    from ..recipes.unlabelled import read_texts

    texts = read_texts(files, encoding)
    before, after = run(encoder, texts, output, epochs=epochs, batch=batch, rate=rate)
    typer.echo(f"Loss on held-out text: {before:.3f} before, {after:.3f} after.")
    typer.echo(f"Train with:  --vars.encoder {output}")
