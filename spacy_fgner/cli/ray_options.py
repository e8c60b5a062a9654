"""The options that `fgner study` and `fgner tag` share for Ray."""

from typing import Annotated

import typer

from ..errors import InputError

Address = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Ray cluster: HOST:PORT, auto, or local to start one."),
]
Cpus = Annotated[int | None, typer.Option(min=1, help="With --ray: for each worker; else 1.")]
Gpus = Annotated[
    float | None, typer.Option(min=0, help="With --ray: for each worker; else 1 if there are any.")
]


def check(address: str | None, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not address:
            raise InputError(f"--{name} needs --ray; `--ray local` uses this machine")
