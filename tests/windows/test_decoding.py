import pytest
import spacy
import torch

from spacy_fgner.layers.crf import CRF
from spacy_fgner.tags.entity import Entity
from spacy_fgner.tags.tagset import TagSet
from spacy_fgner.windows.decoding import decode_entities
from spacy_fgner.windows.words import Words


def test_entities_are_in_token_offsets_and_stop_at_an_empty_line():
    nlp = spacy.blank("en")
    words = [Words.from_doc(nlp(text)) for text in ["to  New York\n\nRome", "", " ", "Oslo"]]
    crf = CRF(TagSet(["B-LOC", "I-LOC"]), learned=False)
    # Columns: O, B-LOC, I-LOC. "Rome" would rather go on, but may not.
    chances = [[1, 0, 0], [0, 1, 0], [0.2, 0, 0.8], [0.01, 0.09, 0.9], [0.4, 0.6, 0]]
    assert decode_entities(crf, torch.tensor(chances).log(), words) == [
        pytest.approx({Entity(2, 4, "LOC"): 0.8, Entity(5, 6, "LOC"): 0.9}),
        {},
        {},
        pytest.approx({Entity(0, 1, "LOC"): 0.6}),
    ]
    assert decode_entities(crf, torch.zeros(0, 3), []) == []
