import random
import tempfile

import numpy as np
import pytest
import sklearn_crfsuite
import spacy
from scipy.optimize import approx_fprime
from sklearn.linear_model import Lasso
from spacy.tokens import Doc
from spacy.training import Example

from spacy_fgner.errors import InputError
from spacy_fgner.features import vectorised
from spacy_fgner.features.corpus import NumberedCorpus
from spacy_fgner.features.owlqn import minimize
from spacy_fgner.features.trainers import faster_trainer, train
from spacy_fgner.features.weights import Recipe
from spacy_fgner.features.words import word_features
from spacy_fgner.tags.entity import Entity
from spacy_fgner.tags.schemes import entities_to_tags

VOCAB = spacy.blank("en").vocab


def noisy_sentences(count, length=8):
    rng = random.Random(0)
    for _ in range(count):
        words = rng.choices(["Ada", "Oslo", "met", "in", "42", "\0"], k=rng.randint(1, length))
        start = rng.randrange(len(words))
        entity = Entity(start, min(start + rng.randint(1, 2), len(words)), rng.choice("AB"))
        yield words, entities_to_tags([entity], len(words), "IOB2")


def features(word):
    return [f"word {word}\n", f"size {len(word)}"]


def numbered(sentences, annotated=None):
    notes = {} if annotated is None else {"annotated_types": annotated}
    examples = (
        Example(Doc(VOCAB, words), Doc(VOCAB, words, ents=tags, user_data=notes))
        for words, tags in sentences
    )
    return NumberedCorpus.from_examples(examples, features)


@pytest.mark.parametrize("trainer", ["vectorised", "crfsuite"])
@pytest.mark.parametrize("c1", [0, 0.4])
def test_reaches_the_weights_of_plain_crfsuite(trainer, c1, monkeypatch):
    monkeypatch.setattr(vectorised, "SHARD_CELLS", 500)
    sentences = list(noisy_sentences(60))

    def attributes(words, index):
        return [
            f"{place}:{name.encode().hex()}"
            for place, at in enumerate([index - 1, index, index + 1])
            for name in (features(words[at]) if 0 <= at < len(words) else ["<edge>"])
        ]

    plain = sklearn_crfsuite.CRF(c1=c1, c2=0.5, all_possible_transitions=True, delta=1e-9)
    plain.fit(
        [[attributes(words, index) for index in range(len(words))] for words, _ in sentences],
        [tags for _, tags in sentences],
    )
    losses = []
    recipe = Recipe(window=1, c1=c1, c2=0.5, iterations=300)
    weights = train(numbered(sentences), trainer, recipe, lambda _, loss: losses.append(loss))

    assert losses[-1] == pytest.approx(plain.training_log_.last_iteration["loss"], rel=1e-4)
    ids = weights.tagset.ids
    transitions = np.zeros_like(weights.transitions)
    for (before, after), weight in plain.transition_features_.items():
        transitions[ids[before], ids[after]] = weight
    assert weights.transitions == pytest.approx(transitions, abs=0.02)
    states = np.zeros((len(weights.names), 3, len(ids)))
    for (attribute, tag), weight in plain.state_features_.items():
        place, name = attribute.split(":")
        states[weights.names.index(bytes.fromhex(name).decode()), int(place), ids[tag]] = weight
    assert weights.states.toarray().ravel() == pytest.approx(states.ravel(), abs=0.02)


def test_some_sentences_are_learned_as_running_text():
    # The name opens every sentence, so the edge alone would give it away.
    corpus = numbered(([f"n{n}", "sang", "."], ["B-A", "O", "O"]) for n in range(100))
    for join, strongest in ((0, set()), (0.5, {"word .\n", "size 1"})):
        found = train(corpus, "vectorised", Recipe(1, 0, 0.5, 30, join), lambda *_: None)
        before = {feature.feature for feature in found.strongest(20)["A"] if feature.place == -1}
        assert before - {"<edge>"} == strongest


def test_gradient_with_partly_annotated_sentences():
    corpus = numbered(noisy_sentences(5), annotated=["A"])
    objective = vectorised.Objective(corpus, Recipe(window=1, c1=0, c2=0.1, iterations=1))
    point = np.random.default_rng(0).normal(size=objective.size).astype(np.float32)
    slopes = approx_fprime(point.astype(float), lambda at: objective(at.astype("f4"))[0], 0.005)
    assert objective(point)[1] == pytest.approx(slopes, abs=0.03)


def test_owlqn_solves_the_lasso():
    rng = np.random.default_rng(0)
    inputs, outputs = rng.normal(size=(40, 15)), rng.normal(size=40)

    def squares(point):
        errors = inputs @ point - outputs
        return errors @ errors / 80, inputs.T @ errors / 40

    *_, (point, _) = minimize(squares, np.zeros(15), l1=0.1)
    expected = Lasso(alpha=0.1, fit_intercept=False, tol=1e-10).fit(inputs, outputs).coef_
    assert point == pytest.approx(expected, abs=1e-4)
    assert (point == 0).tolist() == (expected == 0).tolist()


def test_crfsuite_is_chosen_only_where_it_is_faster_and_able():
    assert faster_trainer(numbered(noisy_sentences(300))) == "vectorised"
    assert faster_trainer(numbered(noisy_sentences(3, length=3000))) == "crfsuite"
    partial = numbered(noisy_sentences(3, length=3000), annotated=[])
    assert faster_trainer(partial) == "vectorised"
    with pytest.raises(InputError, match="partly annotated"):
        train(partial, "crfsuite", Recipe(1, 0, 0, 1), print)


@pytest.mark.parametrize("trainer", ["vectorised", "crfsuite"])
def test_a_penalty_that_leaves_no_weight_and_no_file(trainer, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    weights = train(numbered(noisy_sentences(5)), trainer, Recipe(1, 1e6, 0, 5), print)
    assert weights.strongest(3) == {"A": [], "B": []}
    assert not list(tmp_path.iterdir())


def test_word_features():
    assert word_features("R2D2", [3]) == [
        "word=r2d2",
        "case=title",
        "class=letters+digits",
        "prefix3=r2d",
        "suffix3=2d2",
    ]
