"""Calibration, the threshold, and starting from a trained pipeline."""

import random
import re

import pytest
import spacy
import torch
from helpers import NAMES, entities, quick, scored, toy_corpus, train
from spacy.training import Example

from spacy_fgner.errors import InputError
from spacy_fgner.recipes.evaluate import evaluate_pipeline
from spacy_fgner.training.readers import Corpus

TEXT = "then Ada met Queen in Paris and heard Zebra Darling."


def noisy(path, seed):
    """A third of the labels are wrong, so a model that fits the clean corpus is overconfident."""
    rng, text = random.Random(seed), toy_corpus(path, 150, seed).read_text()
    path.write_text(re.sub(r"\]\(\w+", lambda x: "](other" if rng.random() < 1 / 3 else x[0], text))
    return path


@pytest.mark.parametrize(("config", "name"), [("crf", "fgner_crf"), ("cmv", "fgner_tagger")])
def test_training_calibrates_on_dev(config, name, tmp_path, tiny_encoder, toy_train):
    dev, test = noisy(tmp_path / "dev.txt", 1), noisy(tmp_path / "test.txt", 2)
    settings = {} if config == "crf" else quick(tiny_encoder, epochs=10)
    train(config, toy_train, tmp_path / "out", dev, **settings)
    for saved in ("model-best", "model-last"):
        nlp = spacy.load(tmp_path / "out" / saved)
        calibrated = evaluate_pipeline(nlp, test).scores()
        assert calibrated["calibration_error"] < 0.08
    nlp.get_pipe(name).forget_calibration()
    raw = evaluate_pipeline(nlp, test).scores()
    assert raw["calibration_error"] > 0.2
    assert raw["ents_f"] == calibrated["ents_f"]


def test_scoring_leaves_confidences_alone_and_an_update_forgets_them(toy_model, toy_test):
    nlp = spacy.load(toy_model)
    tagger, before = nlp.get_pipe("fgner_tagger"), scored(nlp(TEXT))
    nlp.evaluate(Corpus(toy_test)(nlp))
    tagger.calibrate()
    assert tagger.calibration and scored(nlp(TEXT)) == before
    example = Example.from_dict(nlp.make_doc("Ada"), {"entities": [(0, 3, "person")]})
    nlp.update([example], sgd=nlp.resume_training())
    assert tagger.calibration is None


def test_a_threshold_keeps_exactly_the_entities_that_reach_it(toy_model):
    everything = scored(spacy.load(toy_model)(TEXT))
    threshold = sorted(everything.values())[1]
    nlp = spacy.load(toy_model, config={"components.fgner_tagger.threshold": threshold})
    doc = nlp(TEXT)
    assert scored(doc) == {key: own for key, own in everything.items() if own >= threshold}
    assert len(doc.ents) == len(everything) - 1
    with pytest.raises(InputError, match="from 0 to 1"):
        spacy.load(toy_model, config={"components.fgner_tagger.threshold": 80})


def test_a_threshold_in_the_config_does_not_bend_the_calibration(tmp_path, toy_train):
    dev, found = noisy(tmp_path / "dev.txt", 1), {}
    for threshold in (0.0, 0.99):
        settings = {"components__fgner_crf__threshold": threshold, "vars__iterations": 15}
        train("crf", toy_train, tmp_path / "out", dev, **settings)
        nlp = spacy.load(tmp_path / "out/model-best")
        found[bool(nlp(TEXT).ents)] = nlp.get_pipe("fgner_crf").calibration
    assert found[False] == found[True] is not None


def test_a_start_with_other_types_learns_in_a_few_steps(tmp_path, toy_model, tiny_encoder):
    names = {"human": NAMES["person"], "group": NAMES["band"], "place": NAMES["place"]}
    small = toy_corpus(tmp_path / "small.txt", 20, 3, names)
    test = toy_corpus(tmp_path / "test.txt", 30, 4, names)
    settings = quick(tiny_encoder, epochs=3) | {"components__fgner_tagger__fresh_rate": 10.0}
    cold = train("default", small, **settings)
    settings |= {"vars__encoder": "not-needed", "paths__start": toy_model}
    train("default", small, tmp_path / "out", **settings)
    warm = spacy.load(tmp_path / "out/model-last")
    assert warm.get_pipe("fgner_tagger").labels == ("group", "human", "place")
    cold_f, warm_f = (evaluate_pipeline(nlp, test).scores()["ents_f"] for nlp in (cold, warm))
    assert warm_f > 0.9 and warm_f > cold_f + 0.1


def test_a_start_with_the_same_types_is_that_model(toy_model, toy_train):
    old, nlp = spacy.load(toy_model), spacy.blank("en")
    nlp.add_pipe("fgner_tagger", config={"precision": "float32"})
    nlp.config["initialize"]["components"] = {"fgner_tagger": {"start": str(toy_model)}}
    nlp.initialize(lambda: Corpus(toy_train)(nlp))
    assert entities(nlp("then Ada met Queen")) == [("Ada", "person"), ("Queen", "band")]
    weights = [x.get_pipe("fgner_tagger").head.scores.weight for x in (old, nlp)]
    assert torch.equal(*weights)


def test_a_start_that_does_not_fit_is_refused(tmp_path, toy_model, toy_train):
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(InputError, match="needs one fgner_tagger"):
        train("default", toy_train, paths__start=tmp_path / "blank")
    with pytest.raises(InputError, match="another kind of encoder"):
        train("bert_bilstm_crf", toy_train, paths__start=toy_model, nlp__lang="en")
