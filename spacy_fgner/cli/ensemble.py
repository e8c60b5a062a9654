"""`fgner ensemble`."""

from pathlib import Path

import typer

from .app import app


@app.command()
def ensemble(
    models: list[str] = typer.Argument(help="Trained pipelines: folders or installed packages."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder to write."),
) -> None:
    """Combine pipelines into one that votes on entities."""
    from ..recipes.ensemble import save_ensemble

    save_ensemble(models, output)
    typer.echo(f"Wrote a vote of {len(models)} pipelines to {output}")
