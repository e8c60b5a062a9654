"""A study's report: CSV, Markdown, pictures, and one HTML page that holds all of it."""

import csv
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..output import whole
from ..recipes.tag_output import inert
from ..scoring.markup import PAGE_END, page_start
from ..scoring.page import section
from ..scoring.tables import Table
from .figures import Picture, pictures
from .summary import Summary
from .tables import notes, run_records, score_records, tables

_MARK = ".fgner-report"
# An underscore between letters is no emphasis.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])")


def check_replaceable(folder: Path) -> None:
    """The mark lists the files of the earlier report. Any other would be lost."""
    if folder.exists():
        mark = folder / _MARK
        ours = {*(mark.read_text("utf-8").split() if mark.exists() else ()), _MARK, ".DS_Store"}
        if not folder.is_dir() or any(path.name not in ours for path in folder.iterdir()):
            raise InputError(f"{folder}: holds more than an earlier report; name another with -o")


def write_report(summary: Summary, folder: Path) -> None:
    title = summary.study.spec.title or summary.study.name
    parts = title, notes(summary), tables(summary), list(pictures(summary))
    with summary.study.store.lock("reports"), whole(folder) as draft:
        check_replaceable(folder)
        draft.mkdir()
        _write_csv(draft / "scores.csv", score_records(summary))
        _write_csv(draft / "runs.csv", run_records(summary))
        (draft / "report.md").write_text(_markdown(*parts), "utf-8")
        (draft / "report.html").write_text(_page(*parts), "utf-8")
        for picture in parts[-1]:
            (draft / picture.name).write_bytes(picture.png)
        (draft / _MARK).write_text("\n".join(path.name for path in draft.iterdir()), "utf-8")


def _write_csv(path: Path, records: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for number, record in enumerate(records):
            cells = [round(v, 4) if isinstance(v, float) else inert(v) for v in record.values()]
            writer.writerows([cells] if number else [record, cells])


def _markdown(
    title: str, lines: Sequence[str], made: dict[str, Table], drawn: Sequence[Picture]
) -> str:
    blocks = [f"# {_plain(title)}", *map(_plain, lines)]
    for name, table in made.items():
        header, *rows = ("| " + " | ".join(map(_plain, row)) + " |" for row in table)
        blocks += [f"## {name}", "\n".join([header, "|---" * len(table[0]) + "|", *rows])]
    for picture in drawn:
        blocks += [f"## {picture.caption}", f"![{picture.caption}]({picture.name})"]
    return "\n\n".join(blocks) + "\n"


def _plain(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def _page(
    title: str, lines: Sequence[str], made: dict[str, Table], drawn: Sequence[Picture]
) -> str:
    images = (
        f'<h2>{picture.caption}</h2><img alt="{picture.caption}" style="max-width:100%" '
        f'src="data:image/png;base64,{b64encode(picture.png).decode()}">'
        for picture in drawn
    )
    paragraphs = (f"<p>{escape(line)}</p>" for line in lines)
    sections = (section(name, table) for name, table in made.items())
    return "\n".join([page_start(title), *paragraphs, *sections, *images, PAGE_END])
