"""Several pipelines as one that votes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..runtime.load import load_pipeline
from .saving import check_output, save_pipeline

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
    check_output(output, "ensemble")
    members = [load_pipeline(model) for model in models]
    for model, member in zip(models, members, strict=True):
        if member.lang != members[0].lang:
            raise InputError(f"{model}: is in '{member.lang}', {models[0]} in '{members[0].lang}'")
    nlp = make_ensemble(members, **settings)
    save_pipeline(nlp, output, "ensemble")
    return nlp
