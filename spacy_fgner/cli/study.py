"""`fgner study`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import InputError
from .app import app


@app.command()
def study(
    file: Annotated[Path, typer.Argument(help="A study, such as configs/studies/sample.yml.")],
    model: Annotated[
        list[str] | None, typer.Option("--model", "-m", help="Only these models: a,b.")
    ] = None,
    corpus: Annotated[
        list[str] | None, typer.Option("--corpus", "-c", help="Only these corpora: a,b.")
    ] = None,
    dev_only: Annotated[bool, typer.Option("--dev-only", help="Leave test untouched.")] = False,
    keep: Annotated[
        Literal["none", "best", "chosen", "all"] | None,
        typer.Option(case_sensitive=False, help="Whose weights stay; else as in the file."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the work.")] = False,
    report_only: Annotated[bool, typer.Option("--report-only", help="Make no run.")] = False,
    store: Annotated[Path, typer.Option(help="Holds the runs.")] = Path("training", "studies"),
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The report; else metrics/studies/NAME.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="Runs at once on this machine.")] = 1,
) -> None:
    """Train and compare corpora × models × settings × seeds. A second call does what is left."""
    from ..study.spec import read_spec

    spec = read_spec(file)
    spec.dev_only, spec.keep = spec.dev_only or dev_only, keep or spec.keep

    from ..scoring.tables import _aligned
    from ..study.plan import plan_cells
    from ..study.process import local_workers
    from ..study.runner import Study
    from ..study.store import Store
    from ..study.summary import Summary
    from ..study.tables import tables

    models, corpora = _names(model), _names(corpus)
    name = "-".join([file.stem, *corpora, *models, *["dev"] * spec.dev_only])
    runs = Store(store)
    try:
        work = Study(name, spec, plan_cells(spec, runs, models, corpora), runs)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    due = work.due()
    total = len({run.key for cell in work.cells for run in cell.runs})
    print(f"Runs: {total}, of which {len(due)} to do. They are stored in {store}.", flush=True)
    if dry_run:
        for _, run, need in due:
            print(f"{run.key}  {run.title}: {need}")
        return
    if not report_only:
        work.run(local_workers(workers))
    for title, table in tables(Summary.of(work)).items():
        print(f"\n{title}\n{_aligned(table)}")
    if work.failures:
        raise InputError(f"{len(work.failures)} of {total} runs failed; a second call tries again")


def _names(given: list[str] | None) -> list[str]:
    return [name for names in given or () for name in names.replace(",", " ").split()]
