import pytest
from helpers import entities, quick, train
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.errors import InputError
from spacy_fgner.recipes.adapt import adapt

TEXTS = ["then Ada met Queen in Paris"] * 400


def test_the_loss_on_held_out_text_falls(tiny_encoder, tmp_path):
    before, after = adapt(str(tiny_encoder), TEXTS, tmp_path / "out", epochs=8, batch=4, rate=0.01)
    assert after < 0.5 * before
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not an adapted encoder"):
        adapt(str(tiny_encoder), TEXTS, tmp_path / "out", epochs=1, batch=4, rate=0.01)


def test_the_command_writes_a_folder_that_trains(tiny_encoder, toy_train, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(TEXTS))
    arguments = [
        "adapt",
        tiny_encoder,
        tmp_path / "text.txt",
        "-o",
        tmp_path / "out",
        "--epochs",
        1,
    ]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    nlp = train("default", toy_train, **quick(tmp_path / "out", epochs=5))
    assert entities(nlp("then Ada left")) == [("Ada", "person")]


def test_it_refuses_no_text_and_another_folder(tiny_encoder, tmp_path):
    settings = {"epochs": 1, "batch": 4, "rate": 0.01}
    with pytest.raises(InputError, match="too little text"):
        adapt(str(tiny_encoder), [], tmp_path / "out", **settings)
    with pytest.raises(InputError, match="not an adapted encoder"):
        adapt(str(tiny_encoder), TEXTS, tiny_encoder, **settings)
