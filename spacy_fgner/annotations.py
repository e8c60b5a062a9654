"""The one place that writes entities to a Doc, and reads them back.

Confidences live in the `attrs` of the span group, which every way of saving a Doc keeps.
"""

from collections.abc import Iterable, Mapping

from spacy.tokens import Doc, Span, SpanGroup

from .tags.entity import Entity, outer_first, outermost

SPANS_KEY = "entities"
# For entities from components that give no confidence, such as a ruler.
GIVEN_CONFIDENCE = 1.0


def all_spans(doc: Doc) -> list[Span]:
    """Every entity of a Doc once, nested ones too, whichever component set it."""
    spans = (*doc.ents, *_grouped(doc))
    return list({(span.start, span.end, span.label): span for span in spans}.values())


def _grouped(doc: Doc) -> Iterable[Span]:
    """The span group, less what a later component has taken out of `doc.ents`."""
    notes = _notes(doc)
    if not notes:
        return doc.spans.get(SPANS_KEY, ())
    group = doc.spans[SPANS_KEY]
    spans: Iterable[Span] = group
    # spaCy does not move the spans of a group when it merges or splits tokens.
    if group.attrs["tokens"] != len(doc):
        keys = (map(int, key.split(":")) for key in notes)
        spans = filter(None, (doc.char_span(start, end, label) for start, end, label in keys))
    flat = set(group.attrs["flat"])
    return [span for span in spans if _key(span) not in flat]


def all_entities(doc: Doc) -> list[Entity]:
    """`all_spans` in token offsets."""
    return [Entity(span.start, span.end, span.label_) for span in all_spans(doc)]


def set_entities(doc: Doc, found: Mapping[Entity, float], source: str) -> None:
    """Write entities, in token offsets, with their confidences.

    What `source` wrote before is replaced. What others wrote stays, and wins where they overlap.
    """
    notes = dict(_notes(doc))
    spans: dict[Entity, Span] = {}
    for span in all_spans(doc):
        if notes.setdefault(_key(span), (GIVEN_CONFIDENCE, ""))[1] != source:
            spans[Entity(span.start, span.end, span.label_)] = span
    flat = [e for e in (Entity(s.start, s.end, s.label_) for s in doc.ents) if e in spans]
    taken = {token for entity in flat for token in range(entity.start, entity.end)}
    new = [e for e in found if e not in spans and taken.isdisjoint(range(e.start, e.end))]
    for entity in new:
        spans[entity] = span = Span(doc, *entity)
        notes[_key(span)] = (found[entity], source)
    ordered = [spans[entity] for entity in outer_first(spans)]
    ents = [spans[entity] for entity in flat + outermost(new)]
    doc.set_ents(ents)
    kept = {key: notes[key] for key in map(_key, ordered)}
    attrs = {"found": kept, "flat": list(map(_key, ents)), "tokens": len(doc)}
    doc.spans[SPANS_KEY] = SpanGroup(doc, name=SPANS_KEY, attrs=attrs, spans=ordered)


def confidence(span: Span) -> float | None:
    """The value of `span._.confidence`; None for a span that no component of ours has seen."""
    note = _notes(span.doc).get(_key(span))
    return None if note is None else note[0]


def source_of(span: Span) -> str:
    return _notes(span.doc).get(_key(span), (None, ""))[1]


def _notes(doc: Doc) -> Mapping[str, tuple[float, str]]:
    return doc.spans[SPANS_KEY].attrs.get("found", {}) if SPANS_KEY in doc.spans else {}


def _key(span: Span) -> str:
    # Characters, not tokens, so that the key outlives retokenizing.
    return f"{span.start_char}:{span.end_char}:{span.label}"


Span.set_extension("confidence", getter=confidence, force=True)
