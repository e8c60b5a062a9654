"""The project's steps that set several trained models beside their vote."""

from collections.abc import Sequence
from pathlib import Path

from ..corpora.read import read_records
from ..output import whole
from . import project
from .ensemble import save_ensemble
from .load import load_pipeline


def compare(names: Sequence[str], table: str, context_on: str = "") -> None:
    """One table of the trained models `names`, the model `context_on` with CMV, and a vote."""
    folder = Path("training", project.read_note("corpus")["name"])
    models = {name: project.trained(name) for name in names}
    voters = dict(models)
    if context_on and _has_documents(project.split_path("test")):
        nlp = load_pipeline(models[context_on])
        if "fgner_cmv" not in nlp.pipe_names:
            nlp.add_pipe("fgner_cmv")
        # It takes its tagger's place in the vote: one set of weights, one voice.
        models[f"{context_on}_cmv"] = voters[context_on] = folder / f"{context_on}_cmv"
        with whole(voters[context_on]) as draft:
            nlp.to_disk(draft)
    models[f"{table}_vote"] = folder / f"{table}_vote"
    save_ensemble([str(path) for path in voters.values()], models[f"{table}_vote"])
    project.evaluate(models, table)


def _has_documents(corpus: Path) -> bool:
    return any(len(record.sentence_starts) > 1 for record in read_records(corpus))
