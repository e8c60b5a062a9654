"""Several pipelines as one that votes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..output import whole
from .load import load_pipeline

VOTE = "fgner_vote"


def make_ensemble(members: Sequence[Language], **settings: Any) -> Language:
    """A pipeline with the first member's tokenizer and one `fgner_vote` of these `settings`."""
    first = members[0]
    config = {"nlp": {"tokenizer": first.config.interpolate()["nlp"]["tokenizer"]}}
    nlp = type(first).from_config(config)
    theirs: Any = first.tokenizer
    ours: Any = nlp.tokenizer
    ours.from_bytes(theirs.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    nlp.meta["name"] = "ensemble"
    vote: Any = nlp.add_pipe(VOTE, config=settings)
    for member in members:
        vote.add_member(member)
    return nlp


def save_ensemble(models: Sequence[str], output: Path, **settings: Any) -> Language:
    if len(models) < 2:
        raise InputError("a vote needs two models or more")
    if output.exists() and not _replaceable(output):
        raise InputError(f"{output}: exists and is not an earlier ensemble; choose another folder")
    members = [load_pipeline(model) for model in models]
    for model, member in zip(models, members, strict=True):
        if member.lang != members[0].lang:
            raise InputError(f"{model}: is in '{member.lang}', {models[0]} in '{members[0].lang}'")
    nlp = make_ensemble(members, **settings)
    with whole(output) as draft:
        nlp.to_disk(draft)
    return nlp


def _replaceable(folder: Path) -> bool:
    """An empty folder, or one that holds an ensemble and nothing else."""
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir()}
    return not names or VOTE in names <= {VOTE, "config.cfg", "meta.json", "tokenizer", "vocab"}
