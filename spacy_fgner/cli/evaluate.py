"""`fgner evaluate` and `fgner score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..output import whole
from .app import app

if TYPE_CHECKING:
    from ..scoring.report import Report

Json = Annotated[Path | None, typer.Option("--json", help="Also write the scores to this file.")]
Html = Annotated[Path | None, typer.Option("--html", help="Also write a page with the errors.")]
Encoding = Annotated[str, typer.Option(help="The encoding of the annotated files.")]


@app.command()
def evaluate(
    model: str = typer.Argument(help="A pipeline: a folder or an installed package."),
    data: Path = typer.Argument(help="Annotated data, in any format that `convert` reads."),
    json_file: Json = None,
    html_file: Html = None,
    against: str | None = typer.Option(None, help="A baseline pipeline, for a paired test."),
    encoding: Encoding = "utf-8",
) -> None:
    """Score a pipeline on annotated data."""
    from ..recipes.evaluate import evaluate_pipeline
    from ..runtime.load import load_pipeline

    _check_outputs([json_file, html_file], inputs=[data])
    pipelines = [load_pipeline(name) for name in (model, against) if name]
    reports = [evaluate_pipeline(nlp, data, encoding=encoding) for nlp in pipelines]
    _publish(f"{model} on {data}", json_file, html_file, *reports)


@app.command()
def score(
    gold: Path = typer.Argument(help="Annotated data, in any format that `convert` reads."),
    predicted: Path = typer.Argument(help="The same text with predicted entities, in any format."),
    json_file: Json = None,
    html_file: Html = None,
    against: Path | None = typer.Option(None, help="A baseline's predictions, for a paired test."),
    encoding: Encoding = "utf-8",
) -> None:
    """Score a file of predictions against a gold file."""
    from ..recipes.evaluate import score_files

    _check_outputs([json_file, html_file], inputs=[gold, predicted, against])
    reports = [score_files(gold, path, encoding=encoding) for path in (predicted, against) if path]
    _publish(f"{predicted} against {gold}", json_file, html_file, *reports)


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the work, which may be long."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.is_dir() or path.resolve() in taken:
            raise InputError(f"{path}: is a folder or is in use; name another file to write")
        taken.add(path.resolve())


def _publish(
    title: str,
    json_file: Path | None,
    html_file: Path | None,
    report: "Report",
    baseline: "Report | None" = None,
) -> None:
    from ..scoring.page import render_page
    from ..scoring.tables import as_text

    scores = report.scores(baseline)
    if json_file:
        with whole(json_file) as draft:
            draft.write_text(json.dumps(scores, indent=2, ensure_ascii=False) + "\n", "utf-8")
    if html_file:
        with whole(html_file) as draft:
            draft.write_text(render_page(title, report, scores), "utf-8")
    typer.echo(as_text(scores))
