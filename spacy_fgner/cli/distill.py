"""`fgner distill`."""

from pathlib import Path

import typer

from .app import app


@app.command()
def distill(
    teacher: str = typer.Argument(help="Any pipeline: a folder or an installed package."),
    train: Path = typer.Option(help="The labelled corpus."),
    dev: Path = typer.Option(help="Labelled data that chooses the checkpoint."),
    text: list[Path] = typer.Option(help="Unlabelled text, in any form that `tag` reads."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder to write."),
    words: int = typer.Option(400_000, min=1, help="The most words of the text to use."),
    config: str = typer.Option("student", help="The student: a name in configs/, or a path."),
    encoder: str = typer.Option("", help="The student's encoder, if not the config's."),
    start: str = typer.Option("", help="A pipeline to start the student from."),
    vectors: str = typer.Option("", help="Word vectors, for a BiLSTM student."),
    epochs: float = typer.Option(0, min=0, help="Passes over the data; 0 leaves the config's."),
    rate: float = typer.Option(0, min=0, help="The peak learning rate; 0 leaves the config's."),
    seed: int = typer.Option(0, help="The seed of the student's training."),
    encoding: str = typer.Option("utf-8", help="The encoding of the --text files."),
) -> None:
    """Train a small student on a corpus, and on the text most like it as a teacher labels it."""
    from ..recipes.distill import distill as run

    given = {
        "vars.encoder": encoder,
        "vars.epochs": epochs,
        "vars.rate": rate,
        "paths.start": start,
        "paths.vectors": vectors,
        "system.seed": seed,
    }
    overrides = {key: value for key, value in given.items() if value}
    for trial in run(
        teacher,
        train,
        dev,
        text,
        output,
        config=config,
        words=words,
        overrides=overrides,
        encoding=encoding,
    ):
        typer.echo(trial)
    typer.echo(f"Wrote {output}")
