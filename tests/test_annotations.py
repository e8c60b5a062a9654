import spacy
from helpers import entities, quick, train
from spacy.pipeline.functions import merge_entities
from spacy.tokens import Span

from spacy_fgner.annotations import all_spans, set_entities
from spacy_fgner.tags.entity import Entity


def tagged():
    doc = spacy.blank("en")("Miles Davis met the Bank of Japan")
    found = {Entity(0, 2, "PER"): 0.9, Entity(4, 7, "ORG"): 0.8, Entity(6, 7, "LOC"): 0.7}
    set_entities(doc, found, "tagger")
    return doc


def listed(doc):
    return [(span.text, span.label_, span._.confidence) for span in all_spans(doc)]


def test_entities_outlive_merged_tokens():
    doc = tagged()
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    outer = [("Miles Davis", "PER", 0.9), ("Bank of Japan", "ORG", 0.8)]
    assert listed(doc) == [*outer, ("Japan", "LOC", 0.7)]
    assert listed(merge_entities(doc)) == outer


def test_a_later_correction_replaces_the_entity():
    doc = tagged()
    doc.ents = [Span(doc, 0, 2, "artist")]
    assert listed(doc) == [("Miles Davis", "artist", None), ("Japan", "LOC", 0.7)]


def test_a_second_pipeline_keeps_the_entities_of_the_first(toy_model, tiny_encoder, tmp_path):
    (tmp_path / "weather.txt").write_text("Ada left so it [rained](weather)\n\n" * 50)
    second = train("default", tmp_path / "weather.txt", **quick(tiny_encoder, epochs=5))
    doc = second(spacy.load(toy_model, vocab=second.vocab)("Ada left so it rained"))
    assert entities(doc) == [("Ada", "person"), ("rained", "weather")]
