import re

import pytest
import spacy
from helpers import NAMES, entities, toy_corpus
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.corpora.record import Record
from spacy_fgner.errors import InputError
from spacy_fgner.recipes.distill import distill
from spacy_fgner.recipes.unlabelled import most_like


@pytest.fixture
def text(tmp_path):
    marked = toy_corpus(tmp_path / "text.txt", 250, seed=5).read_text()
    (tmp_path / "text.txt").write_text(re.sub(r"\[|\]\(\w+\)", "", marked))
    return tmp_path / "text.txt"


def test_the_student_learns_names_that_only_the_teacher_knew(
    toy_model, toy_test, tiny_encoder, text, tmp_path
):
    few = {label: names[:1] for label, names in NAMES.items()}
    small = toy_corpus(tmp_path / "small.txt", 10, names=few)
    arguments = ["distill", toy_model, "--train", small, "--dev", toy_test, "--text", text]
    arguments += ["-o", tmp_path / "student", "--encoder", tiny_encoder, "--epochs", 6]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert float(re.search(r"student +F1 +(\S+)", result.stdout)[1]) > 90, result
    assert entities(spacy.load(tmp_path / "student")("then Nina Simone left New York")) == [
        ("Nina Simone", "person"),
        ("New York", "place"),
    ]


def test_a_corpus_of_other_types_is_refused(toy_model, toy_test, text, tmp_path):
    other = toy_corpus(tmp_path / "other.txt", 10, names={"person": NAMES["person"]})
    options = {"config": "student", "words": 300, "overrides": {}}
    with pytest.raises(InputError, match="lacks types that the teacher gives: band"):
        distill(str(toy_model), other, toy_test, [text], tmp_path / "out", **options)


def test_the_text_most_like_the_corpus_is_chosen_once():
    corpus = [Record("The band recorded an album .".split())]  # noqa: SIM905
    music = ["An album by the band", "They recorded the ALBUM ."]
    texts = [*music, *(f"The river {n} is an old one ." for n in range(50)), *music, " "]
    assert sorted(most_like(corpus, lambda: texts, 10)) == music
    with pytest.raises(InputError, match="no text"):
        most_like(corpus, lambda: [" "], 10)


@pytest.mark.parametrize("unit", ["A band. ", "北京。", "word ", "x"])
def test_a_long_text_is_cut_and_nothing_is_lost(unit):
    text = "".join(f"{unit}{n}" for n in range(3000))
    parts = most_like([Record(["band"])], lambda: [text], 10**6)
    assert max(map(len, parts)) <= 2000
    assert sorted("".join(parts).replace(" ", "")) == sorted(text.replace(" ", ""))
