"""The project's steps that set models beside their vote, and modes of context side by side."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..output import whole
from ..runtime.load import load_pipeline
from . import project
from .ensemble import save_ensemble


def compare(names: Sequence[str], table: str, context_on: str = "") -> None:
    """One table of the trained models `names`, the model `context_on` with CMV, and a vote."""
    folder = Path("training", project.read_note("corpus")["name"])
    models = {name: project.trained(name) for name in names}
    voters = dict(models)
    if context_on and project.has_documents():
        name = f"{context_on}_cmv"
        if _save_with_cmv(models[context_on], folder / name):
            # It takes its tagger's place in the vote: one set of weights, one voice.
            models[name] = voters[context_on] = folder / name
    models[f"{table}_vote"] = folder / f"{table}_vote"
    save_ensemble([str(path) for path in voters.values()], models[f"{table}_vote"])
    project.evaluate(models, table)


def require_documents() -> None:
    if not project.has_documents():
        name = project.read_note("corpus")["name"]
        raise InputError(f"{name}: has only lone sentences, so there is no context to study")


def context_table(name: str) -> None:
    output = Path("metrics", project.read_note("corpus")["name"], "context")
    arguments = [project.trained(name), project.split_path("dev"), "--output", output]
    sys.exit(
        subprocess.run(
            [sys.executable, "scripts/context_modes.py", *map(str, arguments)]
        ).returncode
    )


def _save_with_cmv(model: Path, output: Path) -> bool:
    nlp = load_pipeline(model)
    try:
        if "fgner_cmv" not in nlp.pipe_names:
            nlp.add_pipe("fgner_cmv")
    except InputError as error:
        print(f"No row for CMV: {error}")
        return False
    with whole(output) as draft:
        nlp.to_disk(draft)
    return True
