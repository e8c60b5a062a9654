"""`fgner index`."""

from pathlib import Path

import typer

from .app import app


@app.command()
def index(
    sources: list[Path] = typer.Argument(
        help="Glossaries (CSV), JSON Lines, MediaWiki XML dumps or WikiExtractor output."
    ),
    output: str = typer.Option(
        ..., "--output", "-o", help="The folder to write, or http(s)://HOST:PORT/INDEX."
    ),
    encoding: str = typer.Option("utf-8", help="The encoding of the sources."),
    timeout: float = typer.Option(60.0, min=0.001, help="Seconds to wait for a server's answer."),
) -> None:
    """Build the index that fgner_knowledge retrieves passages from.

    A glossary's header has name, and type, description or both; aliases is
    optional. Train with configs/knowledge.cfg and --paths.knowledge INDEX.
    """
    from ..knowledge.locations import write_index

    counts = write_index(sources, output, encoding, timeout)
    typer.echo(f"Wrote {counts['entries']:,} entries and {counts['aliases']:,} aliases to {output}")
    if counts["empty"]:
        typer.echo(f"Left out {counts['empty']:,} pages that are empty or only list other pages")
