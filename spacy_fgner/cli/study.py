"""`fgner study`."""

import re
from pathlib import Path
from typing import Annotated, Literal
from zlib import crc32

import typer

from ..errors import InputError
from . import ray_options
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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the work.")] = False,
    report_only: Annotated[bool, typer.Option("--report-only", help="Report stored runs.")] = False,
    store: Annotated[Path, typer.Option(help="Holds the runs.")] = Path("training", "studies"),
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The report; else metrics/studies/NAME.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="Runs at once, without Ray.")] = 1,
    ray: ray_options.Address = None,
    cpus: ray_options.Cpus = None,
    gpus: ray_options.Gpus = None,
) -> None:
    """Train and compare corpora × models × settings × seeds. A second call does what is left.

    The file is YAML, with `corpora` (catalogued names, or folders that `split`
    wrote), `models` (names in configs/, each with any `overrides` and `grid`)
    and `seeds`.
    """
    from ..study.spec import read_spec

    ray_options.check(ray, cpus=cpus, gpus=gpus)
    if ray and workers > 1:
        raise InputError("--workers is for runs without Ray; with it, --cpus and --gpus decide")
    spec = read_spec(file)
    spec.dev_only, spec.keep = spec.dev_only or dev_only, keep or spec.keep

    from ..runtime.cluster import joined
    from ..scoring.tables import aligned
    from ..study.plan import plan_cells
    from ..study.process import local_workers
    from ..study.report import check_replaceable, write_report
    from ..study.runner import Study
    from ..study.store import Store
    from ..study.summary import Summary
    from ..study.tables import tables

    models, corpora = _names(model), _names(corpus)
    # A part of a study gets a report of its own.
    name = "-".join([file.stem, *corpora, *models, *["dev"] * dev_only])
    output = output or Path("metrics", "studies", _folder_name(name))
    check_replaceable(output)
    runs = Store(store)
    try:
        work = Study(file.stem, spec, plan_cells(spec, runs, models, corpora, report_only), runs)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    due = work.due()
    total = len({run.key for cell in work.cells for run in cell.runs})
    print(f"Runs: {total}, of which {len(due)} to do. They are stored in {store}.", flush=True)
    if dry_run:
        for _, run, need in due:
            print(f"{run.key}  {run.title}: {need}")
        return
    if ray and due and not report_only:
        with joined(ray, cpus or 1, gpus) as share:
            from ..study.cluster import ray_workers

            work.run(ray_workers(work, share))
    elif not report_only:
        work.run(local_workers(workers))
    summary = Summary.of(work)
    write_report(summary, output)
    for title, table in tables(summary).items():
        print(f"\n{title}\n{aligned(table)}")
    print(f"\nThe report is {output / 'report.html'}.")
    if work.failures:
        raise InputError(f"{len(work.failures)} of {total} runs failed; a second call tries again")


def _folder_name(name: str) -> str:
    safe = re.sub(r"[^\w.+-]", "_", name)
    return safe if safe == name and len(name) <= 60 else f"{safe[:60]}-{crc32(name.encode()):x}"


def _names(given: list[str] | None) -> list[str]:
    return [name for names in given or () for name in names.replace(",", " ").split()]
