import json
import random
import subprocess
import sys
from collections import Counter
from itertools import islice

import pytest
import spacy
import torch
from helpers import NAMES, ROOT, toy_corpus, train
from thinc.api import Adam

from spacy_fgner.corpora.read import read_records
from spacy_fgner.corpora.resize import join
from spacy_fgner.errors import InputError
from spacy_fgner.training import plan as planning
from spacy_fgner.training import readers
from spacy_fgner.training.optimizer import GroupedAdamW
from spacy_fgner.training.plan import Plan
from spacy_fgner.training.readers import Corpus, TrainingStream, batch_by_words
from spacy_fgner.training.reshape import cut, window_per_sentence


def stream(path, **settings):
    defaults = {"example_words": 20, "per_sentence": False, "join": 0, "swap": 0, "lower": 0}
    plan = Plan(path, epochs=1, batch=4, minutes=0)
    return plan, TrainingStream(plan, 0, **defaults | settings)(spacy.blank("en"))


def sentences(doc):
    return [sentence.strip() for sentence in doc.text.split("\n\n")]


@pytest.mark.parametrize("held", [10**6, 300])
def test_an_epoch_holds_each_sentence_once_with_other_edges(toy_train, monkeypatch, held):
    monkeypatch.setattr(readers, "SHUFFLE_WORDS", held)
    plan, examples = stream(toy_train, join=0.5)
    expected = Counter(s for eg in Corpus(toy_train)(spacy.blank("en")) for s in sentences(eg.y))
    epochs = [[], []]
    for epoch in epochs:
        while sum(map(len, epoch)) < plan.survey.sentences:
            epoch.append(sentences(next(examples).reference))
        assert Counter(sentence for example in epoch for sentence in example) == expected
    assert sorted(epochs[0]) != sorted(epochs[1])


def test_swapped_mentions_keep_their_type_and_their_sentence(toy_train):
    plain, swapped = (islice(stream(toy_train, swap=share)[1], 200) for share in (0, 1))
    assert [eg.text for eg in plain] != [eg.text for eg in swapped]
    for example in stream(toy_train, swap=0.5)[1]:
        assert all(span.text in NAMES[span.label_] for span in example.reference.ents)
        assert all(sentence.ents for sentence in example.reference.sents)


def test_cutting_and_joining_lose_nothing(toy_train):
    rng = random.Random(0)
    for record in read_records(toy_train):
        again = join(list(cut(record, rng.randint(1, 30), rng.randint(1, 30))))
        assert (again.words, again.entities) == (record.words, record.entities)
        assert again.sentence_starts == record.sentence_starts


def test_the_papers_windows_wrap_round(tmp_path):
    (tmp_path / "a.txt").write_text("[a](x) b\nc\nd e\n")
    (record,) = read_records(tmp_path / "a.txt")
    assert ["".join(w.words) for w in window_per_sentence(record, 4)] == ["abc", "cde", "deab"]


def test_the_planned_steps_see_the_planned_words_and_end_on_an_evaluation(toy_train):
    plan, examples = stream(toy_train)
    batches = islice(batch_by_words(examples, plan.batch_words), plan.steps)
    seen = sum(len(example.reference) for batch in batches for example in batch)
    assert seen == pytest.approx(plan.survey.words, rel=0.1)
    assert plan.steps % plan.eval_frequency == 0


def test_the_budget_cuts_a_run_and_says_so(toy_train, monkeypatch):
    monkeypatch.setattr(planning, "_words_a_minute", lambda: 1000)
    cut_short, lifted = (Plan(toy_train, epochs=0, batch=0, minutes=m) for m in (1, 0))
    assert cut_short.steps * cut_short.batch_words == pytest.approx(1000, rel=0.1)
    assert f"{cut_short.epochs:.1%} of it" in cut_short.describe()
    assert "--vars.minutes 0" in cut_short.describe() and "budget" not in lifted.describe()


def test_the_dev_cap_samples_the_whole_file_the_same_way_each_time(tmp_path):
    path = tmp_path / "dev.txt"
    path.write_text("".join(f"[n{number}](x) left\n\n" for number in range(1000)))
    first, second = ([eg.y[0].text for eg in Corpus(path, 200)(spacy.blank("en"))] for _ in "12")
    assert first == second and len(first) == 100 and max(int(w[1:]) for w in first) > 900


def test_the_optimizer_equals_torchs_adamw_and_keeps_small_steps_in_bfloat16():
    ours = [torch.ones(3, 3, dtype=dtype, requires_grad=True) for dtype in (None, torch.bfloat16)]
    theirs = [torch.ones(3, 3, requires_grad=True) for _ in ours]
    optimizer = GroupedAdamW(zip(ours, (10.0, 1.0), strict=True))
    groups = [{"params": [p], "lr": rate} for p, rate in zip(theirs, (1e-3, 1e-4), strict=True)]
    reference = torch.optim.AdamW(groups, weight_decay=0.01)
    for step in range(200):
        for parameter in ours + theirs:
            parameter.grad = torch.full_like(parameter, step % 4)
        torch.nn.utils.clip_grad_norm_(theirs, 1.0)
        reference.step()
        optimizer.step(Adam(1e-4, L2=0.01, grad_clip=1.0))
    torch.testing.assert_close(ours[0], theirs[0])
    assert torch.equal(ours[1], theirs[1].bfloat16()) and ours[1].max() < 1


def test_spacy_train_reports_bad_input_in_one_line(tmp_path):
    bad = tmp_path / "bad.conll"
    bad.write_text("Ada\tB-person\nleft\tO\nearly\n")
    paths = ["--paths.train", bad, "--paths.dev", toy_corpus(tmp_path / "dev.txt", 2)]
    command = [sys.executable, "-m", "spacy", "train", ROOT / "configs/default.cfg", *paths]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "bad.conll" in done.stderr and "3" in done.stderr


def test_long_texts_without_sentence_marks_keep_to_the_plan(tmp_path):
    row = {"text": "Ada left very early. " * 300 + "so " * 500, "label": [[0, 3, "x"]]}
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(row)}\n" * 3)
    plan, examples = stream(tmp_path / "a.jsonl")
    assert plan.survey.sentences == 3 * 305 and max(len(eg.y) for eg in examples) <= 120


def test_max_epochs_is_refused_in_favour_of_the_plan(toy_train, tiny_encoder):
    with pytest.raises(InputError, match="--vars.epochs"):
        train("default", toy_train, vars__encoder=tiny_encoder, training__max_epochs=3)


@pytest.mark.parametrize(
    ("config", "key", "value", "message"),
    [
        ("default", "vars.epoch", 3, "--vars.epoch has no effect.* epochs"),
        ("crf", "system.sed", 1, "--system.sed has no effect"),
        ("default", "vars.rate", "1e-4x", "no number"),
        ("default", "paths.dev", "lost.txt", "lost.txt: no such file"),
    ],
)
def test_a_slip_is_refused_while_the_earlier_model_is_there(
    config, key, value, message, toy_train, tiny_encoder, tmp_path, monkeypatch
):
    (tmp_path / "model-best").mkdir()
    monkeypatch.setattr(sys, "argv", ["spacy", "train", "--paths.train", "x", f"--{key}={value}"])
    with pytest.raises(InputError, match=message):
        train(config, toy_train, tmp_path, vars__encoder=tiny_encoder, **{key: value})
    assert (tmp_path / "model-best").exists()


def test_a_variable_of_other_configs_is_only_remarked(toy_test, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["spacy", "train", "--vars.epochs", "3"])
    assert train("crf", toy_test, vars__epochs=3).get_pipe("fgner_crf").labels
    assert "--vars.epochs has no effect" in capsys.readouterr().err
