"""Keeps a stock transformer from cutting text off: its spans count tokens, its limit pieces."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model


def fit_spans(nlp: Language, tok2vec: Model) -> None:
    """For each stock transformer that `tok2vec` holds or may listen to."""
    models = [tok2vec, *(getattr(component, "model", None) for _, component in nlp.components)]
    for node in (node for model in models if isinstance(model, Model) for node in model.walk()):
        if "get_spans" in node.attrs and hasattr(type(node), "tokenizer"):
            node.attrs["get_spans"] = partial(_spans, node, node.attrs["get_spans"])


def _spans(transformer: Any, get_spans: Callable, docs: Iterable[Doc]) -> list[list[Span]]:
    return [
        [part for span in spans for part in _halved(span, transformer.tokenizer)]
        for spans in get_spans(docs)
    ]


def _halved(span: Span, tokenizer: Any) -> Iterator[Span]:
    """The span if it fits, and otherwise parts of it that do."""
    # Padded as spacy-transformers pads, since a change of that setting would reach other threads.
    pieces = tokenizer(span.text, padding="longest", verbose=False)["input_ids"]
    if len(pieces) <= tokenizer.model_max_length or len(span) <= 1:
        yield span
    else:
        middle, overlap = len(span) // 2, len(span) // 8
        yield from _halved(span[: middle + overlap], tokenizer)
        yield from _halved(span[middle - overlap :], tokenizer)
