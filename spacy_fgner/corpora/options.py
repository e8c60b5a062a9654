"""How to read a corpus, where its files do not say."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """
    lang: picks the tokenizer for raw text.
    format: one of `detect.FORMATS`; recognised when None.
    tag_columns: the columns that hold entities, by name or counted from 1.
    tag_names: the tags that numbers stand for, in order.
    spans_key: the span group of a DocBin that holds entities.
    domain: the only domain to read from a dump.
    group: join this many lone sentences into each document.
    """

    lang: str | None = None
    format: str | None = None
    encoding: str = "utf-8"
    tag_columns: Sequence[str] = ()
    tag_names: Sequence[str] = ()
    spans_key: str = "entities"
    domain: str | None = None
    group: int = 0
