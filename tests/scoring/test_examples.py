import pytest
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_fgner.annotations import set_entities
from spacy_fgner.errors import InputError
from spacy_fgner.scoring.examples import score_examples
from spacy_fgner.tags.entity import Entity

VOCAB = Vocab()


def doc(words, *entities):
    made = Doc(VOCAB, words=words.split("|"))
    set_entities(made, {Entity(*entity): 1.0 for entity in entities}, "test")
    return made


def precision_and_recall(*gold_and_predicted):
    scores = score_examples(Example(predicted, gold) for gold, predicted in gold_and_predicted)
    return scores["ents_p"], scores["ents_r"]


@pytest.mark.parametrize(("end", "expected"), [(1, (0, 0)), (3, (1, 1))])
def test_part_of_a_gold_token_is_wrong(end, expected):
    gold, predicted = doc("EU-wide", (0, 1, "X")), doc("EU|-|wide", (0, end, "X"))
    assert precision_and_recall((gold, predicted)) == expected


def test_gold_entity_that_no_token_reaches_is_missed():
    gold = doc("Ada|EU|-|wide", (0, 1, "X"), (1, 2, "X"))
    assert precision_and_recall((gold, doc("Ada|EU-wide", (0, 1, "X")))) == (1, 0.5)


def test_prediction_in_a_document_without_gold_is_false():
    right = doc("Ada", (0, 1, "X"))
    assert precision_and_recall((right, right), (doc("Hi"), doc("Hi", (0, 1, "X")))) == (0.5, 1)


def test_white_space_plays_no_part():
    predicted = doc("\n|in|\n\n|New|\xa0|York|\n")
    predicted.ents = [Span(predicted, 2, 7, "X")]
    assert precision_and_recall((doc("in|New|York", (1, 3, "X")), predicted)) == (1, 1)


def test_nested_entities_count():
    gold = doc("Bank|of|Japan", (0, 3, "ORG"), (2, 3, "LOC"))
    assert precision_and_recall((gold, doc("Bank|of|Japan", (0, 3, "ORG")))) == (1, 0.5)


def test_types_that_were_not_annotated_are_not_judged():
    gold = doc("Ada|in|Rome", (0, 1, "PER"))
    gold.user_data["annotated_types"] = ["PER"]
    predicted = doc("Ada|in|Rome", (0, 1, "PER"), (1, 2, "PER"), (2, 3, "LOC"))
    assert precision_and_recall((gold, predicted)) == (0.5, 1)


def test_different_texts_are_refused():
    with pytest.raises(InputError, match="different texts"):
        precision_and_recall((doc("Ada"), doc("Ada|left")))
