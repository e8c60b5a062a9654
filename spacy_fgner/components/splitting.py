"""Makes room among a Doc's tokens for entities that were found with other tokens."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span


def split_tokens(doc: Doc, edges: set[int]) -> None:
    """Split the tokens inside which an entity starts or ends. The text stays as it is."""
    starts = [token.idx for token in doc]
    cuts: dict[int, list[int]] = defaultdict(list)
    for edge in sorted(edges):
        token = doc[bisect_right(starts, edge) - 1]
        if 0 < edge - token.idx < len(token):
            cuts[token.i].append(edge - token.idx)
    if not cuts:
        return
    with doc.retokenize() as retokenizer:
        for index, offsets in cuts.items():
            token, added = doc[index], len(offsets)
            parts = [token.text[a:b] for a, b in pairwise([0, *offsets, len(token)])]
            head = (token, 0) if token.head == token else token.head
            # Without these, a new token takes the values of the one whose place it fills.
            attrs: dict[str | int, Any] = {
                "ENT_TYPE": [token.ent_type] * len(parts),
                "SENT_START": [int(bool(token.is_sent_start))] + [0] * added,
            }
            retokenizer.split(token, parts, [head, *[(token, 0)] * added], attrs)
    # spaCy leaves span groups at their old token numbers.
    new_starts = [token.idx for token in doc]
    moved = [*(bisect_left(new_starts, start) for start in starts), len(doc)]
    for group in doc.spans.values():
        for number, old in enumerate(list(group)):
            start, end = moved[old.start], moved[old.end]
            group[number] = Span(doc, start, end, old.label, kb_id=old.kb_id, span_id=old.id)
