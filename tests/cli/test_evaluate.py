import json

import pytest
import spacy
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.corpora.read import read_records
from spacy_fgner.corpora.write import write_records
from spacy_fgner.errors import InputError
from spacy_fgner.runtime.load import load_pipeline

GOLD = "EU-wide B-MISC\nrules O\n\nAda B-PER\nLovelace I-PER\nleft O\n\n"


@pytest.fixture(autouse=True)
def in_a_folder_with_gold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.conll").write_text(GOLD)


def scores(*arguments):
    command = [*arguments, "--json", "scores.json"]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert "Macro" in result.stdout
    with open("scores.json") as file:
        return json.load(file)


def save_ruler(folder, lang, **names):
    nlp = spacy.blank(lang)
    ruler = nlp.add_pipe("entity_ruler", config={"scorer": {"@scorers": "spacy_fgner.Scorer.v1"}})
    ruler.add_patterns([{"label": label, "pattern": name} for label, name in names.items()])
    nlp.to_disk(folder)


@pytest.mark.parametrize(
    ("lang", "corpus", "names"),
    [
        ("en", f"-DOCSTART- O\n\n{GOLD}", {"PER": "Ada Lovelace", "MISC": "left"}),
        ("zh", "在 O\n北 B-LOC\n京 I-LOC\n\n王 B-PER\n说 O\n", {"LOC": "北京", "PER": "王说"}),
    ],
)
def test_agrees_with_spacy_evaluate(tmp_path, lang, corpus, names):
    from spacy.cli.evaluate import evaluate

    (tmp_path / "test.conll").write_text(corpus, "utf-8")
    write_records(read_records("test.conll"), tmp_path / "test.spacy", lang)
    save_ruler("model", lang, **names)
    theirs = evaluate("model", tmp_path / "test.spacy")
    for data in ("test.conll", "test.spacy"):
        assert scores("evaluate", "model", data)["ents_f"] == theirs["ents_f"] == 0.5


def test_two_models_are_compared(tmp_path):
    (tmp_path / "gold.conll").write_text(GOLD * 20)
    save_ruler("model", "en", PER="Ada Lovelace")
    got = scores("evaluate", "model", "gold.conll", "--against", "blank:en", "--html", "page.html")
    assert got["against"]["ents_f"]["gain"] == pytest.approx(2 / 3)
    assert got["against"]["ents_macro_f"]["p_value"] < 0.01 and got["speed"] > 0
    assert "EU-wide</mark>" in (tmp_path / "page.html").read_text()


def test_refusals(tmp_path):
    write_records(read_records("gold.conll"), tmp_path / "gold.spacy", "en")
    with pytest.raises(InputError, match="is in 'en', but the pipeline is in 'de'"):
        scores("evaluate", "blank:de", "gold.spacy")
    with pytest.raises(InputError, match="gold.conll: is a folder or is in use"):
        scores("evaluate", "blank:en", "gold.conll", "--html", "gold.conll")


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD.replace("left", "went"), "document 2 at token 3: expected 'left', found 'went'"),
        (GOLD.replace("EU-wide", "EU O\n-wide"), "1 at token 1: expected 'EU-wide', found 'EU'"),
        (GOLD.replace("left O", ""), "expected 'left', found the end"),
        (GOLD + "more O\n", "goes on with 'more'"),
    ],
)
def test_files_that_differ_stop_at_the_first_difference(tmp_path, predicted, message):
    (tmp_path / "predicted.conll").write_text(predicted)
    with pytest.raises(InputError, match=message):
        scores("score", "gold.conll", "predicted.conll")


@pytest.mark.parametrize(
    ("spans", "correct"),
    [([[0, 7, "MISC"], [15, 27, "PER"]], 2), ([[0, 2, "MISC"]], 0), ([[0, 18, "MISC"]], 0)],
)
def test_predictions_on_plain_text_that_is_cut_elsewhere(tmp_path, spans, correct):
    row = {"text": "EU-wide rules\n Ada Lovelace left", "spans": spans}
    (tmp_path / "predicted.jsonl").write_text(json.dumps(row))
    got = scores("score", "gold.conll", "predicted.jsonl")
    assert (got["gold"], got["predicted"], got["correct"]) == (2, len(spans), correct)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere", "no folder and no installed package"),
        (".", "has no config.cfg"),
        ("run", "name run.model-best"),
        ("run/model-best", "cannot load this pipeline"),
        ("numpy", "cannot load this pipeline"),
    ],
)
def test_what_is_no_pipeline_gets_one_line(tmp_path, name, message):
    (tmp_path / "run/model-best").mkdir(parents=True)
    (tmp_path / "run/model-best/config.cfg").write_text("[nlp")
    with pytest.raises(InputError, match=message) as raised:
        load_pipeline(name)
    assert "\n" not in str(raised.value)
