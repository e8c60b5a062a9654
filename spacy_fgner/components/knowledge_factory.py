"""The `fgner_knowledge` factory. Like the others, it imports its code on use."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "fgner_knowledge",
    assigns=["doc._.passages"],
    default_config={
        "index": None,
        "budget": 2.5,
        "min_budget": 48,
        "related": 1,
        "drop_share": 0.1,
        "swap_share": 0.1,
        "invent_share": 0.15,
        "seed": 0,
        "timeout": 60.0,
    },
)
def make_knowledge(
    nlp: Language,
    name: str,
    index: str | None,
    budget: float,
    min_budget: int,
    related: int,
    drop_share: float,
    swap_share: float,
    invent_share: float,
    seed: int,
    timeout: float,
) -> Any:
    """The settings are described in docs/knowledge.md."""
    from .knowledge import Knowledge, Settings

    shares = drop_share, swap_share, invent_share
    settings = Settings(budget, min_budget, related, *shares, seed, timeout)
    return Knowledge(nlp, name, index, settings)
