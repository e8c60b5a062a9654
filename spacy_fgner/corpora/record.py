"""The record that every reader yields."""

from dataclasses import dataclass, field

from ..tags.entity import Entity


@dataclass(slots=True)
class Record:
    """One document.

    words: its tokens.
    spaces: whether a space follows each token, or None where the source does not say.
    sentence_starts: the token at which each sentence opens, 0 first.
    entities: in tokens, nested and crossing ones too.
    annotated: the only types that the source labels, or None when it labels all.
    """

    words: list[str]
    spaces: list[bool] | None = None
    sentence_starts: list[int] = field(default_factory=lambda: [0])
    entities: list[Entity] = field(default_factory=list)
    id: str | None = None
    annotated: frozenset[str] | None = None
