"""Every config trains, saves, reloads and tags."""

import numpy
import pytest
import spacy
from helpers import (
    FILLER,
    ROOT,
    entities,
    make_elmo,
    make_encoder,
    quick,
    scored,
    toy_corpus,
    train,
)

from spacy_fgner.errors import InputError
from spacy_fgner.recipes.evaluate import evaluate_pipeline

CONFIGS = sorted(path.stem for path in (ROOT / "configs").glob("*.cfg"))
# Other tests need pipelines of these configs too, so each is trained once.
SHARED = {"default": "tagger", "crf": "crf", "shared_transformer": "shared_transformer"}
NESTING = ["nested_crf", "nested_seq2seq"]
ARCHITECTURES = {"roberta": "roberta", "xlnet": "xlnet", "deberta": "deberta-v2"}
NESTED = {
    "person": ["Ada", "Bob"],
    "band": ["Queen", "[Ada](person) and music", "[[Paris](place) Queen](band) Sabbath"],
    "place": ["Paris", "New York"],
}


def make_vectors(folder):
    nlp = spacy.blank("en")
    for word, vector in zip(FILLER, numpy.random.default_rng(0).normal(size=(99, 8)), strict=False):
        nlp.vocab.set_vector(word, vector.astype("float32"))
    nlp.to_disk(folder)
    return folder


def small_settings(config, tmp_path, encoder):
    if config in ARCHITECTURES:
        encoder = make_encoder(tmp_path / "encoder", ARCHITECTURES[config])
    settings = quick(encoder, epochs=10)
    if config == "spacy_ner":
        return {key: value for key, value in settings.items() if key.startswith("vars")}
    if config == "bert_bilstm_crf":
        settings |= {"nlp__lang": "en", "components__fgner_tagger__encoder__hidden": 32}
    if config in ("bilstm_cnn_crf", "bilstm_crf", "elmo"):
        settings |= {"paths__vectors": make_vectors(tmp_path / "vectors"), "vars__rate": 0.01}
        settings["components__fgner_tagger__encoder__hidden"] = 32
    if config == "elmo":
        settings["paths__elmo_options"], settings["paths__elmo_weights"] = make_elmo(tmp_path)
    if config == "knowledge":
        settings["paths__knowledge"] = tmp_path / "glossary.csv"
        settings["paths__knowledge"].write_text("name,description\nQueen,a good\nParis,it rained\n")
    return settings


@pytest.mark.parametrize("config", [x for x in CONFIGS if x not in (*SHARED, *NESTING)])
def test_config(config, tmp_path, tiny_encoder, toy_train, toy_test):
    settings = small_settings(config, tmp_path, tiny_encoder)
    trained = train(config, toy_train, tmp_path / "out", toy_test, **settings)
    text = "then Ada met Queen in Paris."
    assert entities(spacy.load(tmp_path / "out/model-last")(text)) == entities(trained(text))
    report = evaluate_pipeline(spacy.load(tmp_path / "out/model-best"), toy_test)
    assert report.scores(None)["ents_f"] > 0.8


@pytest.mark.parametrize("config", SHARED)
def test_shared_config(config, toy_pipeline, toy_test):
    report = evaluate_pipeline(spacy.load(toy_pipeline(SHARED[config])), toy_test)
    assert report.scores(None)["ents_f"] > 0.8


@pytest.mark.parametrize("config", NESTING)
def test_nested_configs_find_inner_entities(config, tmp_path, tiny_encoder):
    corpus = toy_corpus(tmp_path / "nested.txt", 100, names=NESTED)
    trained = train(config, corpus, tmp_path / "out", **quick(tiny_encoder, epochs=15))
    text = "then Paris Queen Sabbath met Bob"
    assert (
        scored(spacy.load(tmp_path / "out/model-last")(text)).keys() == scored(trained(text)).keys()
    )
    assert evaluate_pipeline(trained, corpus).scores(None)["ents_f"] > 0.8
    doc = spacy.load(tmp_path / "out/model-best")(text)
    assert entities(doc) == [("Paris Queen Sabbath", "band"), ("Bob", "person")]
    assert [(span.text, span.label_) for span in doc.spans["entities"]] == [
        ("Paris Queen Sabbath", "band"),
        ("Paris Queen", "band"),
        ("Paris", "place"),
        ("Bob", "person"),
    ]
    assert all(0.3 < span._.confidence <= 1 for span in doc.spans["entities"])


@pytest.mark.parametrize(("config", "lost"), [("default", 2), ("nested_crf", 1)])
def test_training_says_what_it_leaves_out(config, lost, tmp_path, tiny_encoder, capsys):
    corpus = tmp_path / "crossing.jsonl"
    corpus.write_text('{"text": "a b c", "label": [[0, 3, "x"], [0, 1, "y"], [2, 5, "x"]]}\n')
    train(config, corpus, **quick(tiny_encoder, epochs=1))
    assert f"leaves out {lost} of 3 entities" in capsys.readouterr().err


def test_a_type_first_seen_at_the_end_is_learned(tmp_path, tiny_encoder):
    corpus = tmp_path / "late.txt"
    corpus.write_text("[Ada](person) left\n\n" * 500 + "in [Paris](place)\n")
    nlp = train("default", corpus, **quick(tiny_encoder, epochs=0.1))
    assert nlp.get_pipe("fgner_tagger").labels == ("person", "place")


def test_a_corpus_in_another_language_is_refused(tmp_path, tiny_encoder):
    corpus = tmp_path / "zh.txt"
    corpus.write_text("北 B-LOC\n京 I-LOC\n很 O\n大 O\n", "utf-8")
    with pytest.raises(InputError, match="--nlp.lang zh"):
        train("default", corpus, **quick(tiny_encoder, epochs=1))
