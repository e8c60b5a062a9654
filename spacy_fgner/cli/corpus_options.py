"""The options that the corpus commands share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..corpora.summary import Summary

Lang = Annotated[str | None, typer.Option("--lang", "-l", help="The language, as en or de.")]
Format = Annotated[
    str | None,
    typer.Option(
        help="Only if it is not recognised: columns, table, dump, json, pubtator, brat, inline, "
        "boson or docbin."
    ),
]
Encoding = Annotated[str, typer.Option(help="Such as latin-1 or utf-16.")]
TagColumn = Annotated[
    list[str] | None, typer.Option(help="A column of entity tags, by name or number. Repeatable.")
]
TagNames = Annotated[
    str, typer.Option(help="What the tags 0, 1, ... stand for: O,B-PER,... or a file of them.")
]
SpansKey = Annotated[str, typer.Option(help="The span group of a DocBin that holds entities.")]
Domain = Annotated[str | None, typer.Option(help="The only domain to read from a dump.")]
Group = Annotated[
    int | None, typer.Option(min=0, help="Join this many lone sentences into each document.")
]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", help="OLD=NEW renames a type, and OLD= drops it. Repeatable."),
]
Types = Annotated[str, typer.Option(help="Keep only these types, after --map: PER,LOC.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Picks the split.")]
Shares = Annotated[str, typer.Option(help="Of train, dev and test. A share of 0 makes no split.")]
TopTypes = Annotated[
    int | None, typer.Option(min=0, help="Keep this many types, and lump the rest. 0 keeps all.")
]
CatchAll = Annotated[str, typer.Option(help="The type that --top-types gives the rest.")]
Limit = Annotated[int, typer.Option(min=0, help="Use about this many sentences, picked by seed.")]


def reading(
    lang: str | None,
    tag_columns: list[str] | None = None,
    tag_names: str = "",
    group: int | None = None,
    **others: Any,
) -> dict[str, Any]:
    """The keyword arguments of `read_records`."""
    from ..corpora.language import checked_lang

    if tag_names and "," not in tag_names:
        tag_names = Path(tag_names).read_text("utf-8-sig", errors="replace")
    return {
        "lang": checked_lang(lang) if lang else None,
        "tag_columns": tag_columns or [],
        "tag_names": [
            name for name in map(str.strip, re.split(r"[\n,\[\]\"']", tag_names)) if name
        ],
        "group": group or 0,
        **others,
    }


def parse_shares(text: str) -> tuple[float, ...]:
    numbers = re.split(r"[/,:\s]+", text.replace("%", "").strip())
    if (
        len(numbers) != 3
        or not all(re.fullmatch(r"\d*\.?\d+", n) for n in numbers)
        or not float(numbers[0])
    ):
        raise InputError(f"--shares: '{text}' is not three numbers, as in 80/10/10")
    return tuple(map(float, numbers))


def check_apart(output: Path, inputs: Sequence[Path]) -> None:
    for path in inputs:
        if path.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output}: would replace the input; choose another output")


def print_summary(output: Path, written: "Summary", read: "Summary") -> None:
    typer.echo(f"Wrote {output}: {written.counts()}")
    for line in read.details(written.types, written.lang):
        typer.echo(f"  {line}")
