"""What users saved with each format version still loads, and gives what it gave."""

import shutil

import pytest
import spacy
from helpers import ROOT, entities

from spacy_fgner.runtime.storage import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_saved_vote_of_a_crf_and_a_tagger_with_knowledge(version, tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "saved" / f"format-{version}.zip", tmp_path)
    doc = spacy.load(tmp_path)("then Ada met Queen in Paris.")
    assert entities(doc) == [("Ada", "person"), ("Queen", "band"), ("Paris", "place")]
    confidences = [span._.confidence for span in doc.ents]
    assert confidences == pytest.approx([0.99207, 0.99419, 0.99644], abs=1e-4)
