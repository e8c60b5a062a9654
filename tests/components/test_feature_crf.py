from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import entities, toy_corpus, train
from spacy.tokens import Span
from spacy.training import Example
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.errors import InputError
from spacy_fgner.features import model

TEXTS = [
    "then Ada Mae Lovelace left . Bob heard Oh! Darling in New York",
    "",
    " ",
    "Hi.\n\n\n",
    "Queen came\nNina Simone left\n\nParis was good",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crf")
    corpus = toy_corpus(folder / "train.md", 200)
    with corpus.open("a") as file:
        file.write("\nso [Vienna](late) came\n" * 3)
    train("crf", corpus, folder, dev=toy_corpus(folder / "dev.md", 20, seed=1))
    return folder / "model-best"


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder)


def scored(doc):
    return [(e.start, e.end, e.label_, pytest.approx(e._.confidence, abs=1e-4)) for e in doc.ents]


def example(nlp, text, *spans, annotated=None):
    reference = nlp.make_doc(text)
    reference.spans["entities"] = [Span(reference, *span) for span in spans]
    if annotated is not None:
        reference.user_data["annotated_types"] = annotated
    return Example(nlp.make_doc(text), reference)


def test_spacy_train_saves_a_model_of_the_whole_corpus(nlp):
    assert nlp.meta["performance"]["ents_f"] > 0.95
    doc = nlp("so Vienna came")
    assert entities(doc) == [("Vienna", "late")]
    assert 0.5 < doc.spans["entities"][0]._.confidence < 1


def test_a_paragraph_reads_as_its_sentences(nlp):
    sentences = ["then Ada left .", "Queen came and met Bob .", "it rained in Paris ."]
    alone = [span._.confidence for doc in nlp.pipe(sentences) for span in doc.ents]
    for separator in " ", "\n", "\n\n":
        joined = nlp(separator.join(sentences))
        assert [span._.confidence for span in joined.ents] == pytest.approx(alone, abs=1e-4)


def test_threads_may_empty_the_cache(nlp, monkeypatch):
    alone = [scored(nlp(text)) for text in TEXTS]
    monkeypatch.setattr(model, "CACHE_CELLS", 100)
    nlp("an unseen word empties the cache")
    with ThreadPoolExecutor(4) as pool:
        assert [scored(doc) for doc in pool.map(nlp, TEXTS * 8)] == alone * 8


def test_a_loaded_pipeline_is_fitted_anew_to_the_given_examples(folder):
    nlp = spacy.load(folder)
    nlp.initialize(lambda: [example(nlp, "we saw Mars", (2, 3, "planet"))] * 5)
    assert nlp.pipe_labels["fgner_crf"] == ["planet"]


@pytest.mark.parametrize(("annotated", "found"), [(["person"], [("Oslo", "place")]), (None, [])])
def test_a_type_that_a_source_does_not_label_is_not_unlearned(annotated, found):
    nlp = spacy.blank("en")
    nlp.add_pipe("fgner_crf")
    full = example(nlp, "Ada saw Oslo", (0, 1, "person"), (2, 3, "place"))
    partial = example(nlp, "Ada saw Oslo", (0, 1, "person"), annotated=annotated)
    nlp.initialize(lambda: [full] * 5 + [partial] * 20)
    assert entities(nlp("Ada saw Oslo")) == [("Ada", "person"), *found]


def test_own_features_and_the_report_of_nested_entities(capsys):
    spacy.registry.misc("test.Length.v1", func=lambda: lambda word: [f"length={len(word)}"])
    nlp = spacy.blank("en")
    nlp.add_pipe("fgner_crf", config={"features": {"@misc": "test.Length.v1"}, "window": 0})
    nested = example(nlp, "a Bank of Japan b", (1, 4, "ORG"), (3, 4, "LOC"))
    nlp.initialize(lambda: [nested] * 10)
    assert "leave out 10 of 20 entities" in capsys.readouterr().err
    assert entities(nlp("x King of Spain y")) == [("King of Spain", "ORG")]


def test_what_cannot_be_trained_is_refused():
    nlp = spacy.blank("en")
    for config in {"trainer": "fast"}, {"c1": -1}, {"iterations": 0}:
        with pytest.raises(InputError):
            nlp.add_pipe("fgner_crf", config=config)
    nlp.add_pipe("fgner_crf")
    with pytest.raises(InputError, match="not trained"):
        nlp("Ada")
    for examples in [example(nlp, "no names")], [example(nlp, "")], []:
        with pytest.raises(InputError, match="no entities"):
            nlp.get_pipe("fgner_crf").initialize(examples.copy)
    nlp.config["training"]["max_epochs"] = -1
    with pytest.raises(InputError, match="only 100 examples"):
        nlp.initialize(lambda: [example(nlp, "Ada", (0, 1, "person"))])


def test_the_features_command(folder):
    result = CliRunner().invoke(app, ["features", str(folder), "--type", "place", "--top", "20"])
    heading, *rows = result.output.splitlines()
    assert heading == "place"
    assert ["B-place", "+0", "word=paris"] in [row.split()[1:] for row in rows]
    weights = [float(row.split()[0]) for row in rows]
    assert weights == sorted(weights, reverse=True)
    result = CliRunner().invoke(app, ["features", str(folder), "--type", "planet"])
    assert "its types are band, late" in str(result.exception)
