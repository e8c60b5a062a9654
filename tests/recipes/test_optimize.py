import json
import re

import pytest
import spacy
import torch
from helpers import entities, make_encoder, toy_corpus
from spacy.training import Example
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.errors import InputError
from spacy_fgner.layers.transformer import TransformerEncoder
from spacy_fgner.recipes.evaluate import evaluate_pipeline
from spacy_fgner.recipes.optimize import optimize
from spacy_fgner.training.slimming import drop_layers, quantize
from spacy_fgner.windows.plan import Window

TEXT = "then Ada met Queen in Paris."
FOUND = [("Ada", "person"), ("Queen", "band"), ("Paris", "place")]


def test_the_copy_has_fewer_layers_in_bytes_and_scores_as_well(toy_model, toy_test, tmp_path):
    arguments = ["optimize", toy_model, "--dev", toy_test, "-o", tmp_path / "fast"]
    result = CliRunner().invoke(app, [*map(str, arguments), "--tolerance", "5"])
    assert re.search(r"original +F1.*\n.*67% of the layers +F1", result.stdout), result
    nlp = spacy.load(tmp_path / "fast")
    encoder = nlp.get_pipe("fgner_tagger").encoder
    assert encoder.depth == 1
    assert encoder.model.encoder.layer[0].output.dense.weight.dtype == torch.int8
    assert entities(nlp(TEXT)) == FOUND
    assert evaluate_pipeline(nlp, toy_test).scores()["ents_f"] > 0.9
    with pytest.raises(InputError, match="optimized already"):
        optimize(str(tmp_path / "fast"), toy_test, tmp_path / "faster")
    example = Example.from_dict(nlp.make_doc("Ada"), {"entities": [(0, 3, "person")]})
    with pytest.raises(InputError, match="cannot be trained"):
        nlp.update([example], sgd=nlp.resume_training())


def test_a_loss_above_the_tolerance_is_refused(toy_model, toy_test, tmp_path, monkeypatch):
    def ruin(encoder, windows):
        encoder.model.embeddings.LayerNorm.weight.data.zero_()

    monkeypatch.setattr("spacy_fgner.recipes.optimize.quantize", ruin)
    with pytest.raises(InputError, match="more than --tolerance 0.5"):
        optimize(str(toy_model), toy_test, tmp_path / "fast", words=100)
    assert not (tmp_path / "fast").exists()


def test_what_cannot_be_optimized_or_replaced_is_refused(toy_model, toy_test, tmp_path):
    with pytest.raises(InputError, match="has no fgner_tagger"):
        optimize("blank:en", toy_test, tmp_path / "fast")
    with pytest.raises(InputError, match="is an input"):
        optimize(str(toy_model), toy_test, toy_model)
    spacy.blank("en").to_disk(tmp_path / "mine")
    with pytest.raises(InputError, match="not an earlier output"):
        optimize(str(toy_model), toy_test, tmp_path / "mine")


def test_a_vote_of_cmv_knowledge_and_a_crf(toy_pipeline, toy_train, toy_test, tmp_path):
    for _ in range(2):  # The second replaces the first.
        options = {"texts": [toy_train], "words": 500, "shares": [1], "tolerance": 3}
        optimize(str(toy_pipeline("vote")), toy_test, tmp_path / "fast", **options)
    nlp = spacy.load(tmp_path / "fast")
    assert entities(nlp(TEXT)) == FOUND
    taggers = [
        member.get_pipe("fgner_tagger") for member in nlp.get_pipe("fgner_vote").members[::2]
    ]
    assert all(tagger.encoder.int8 for tagger in taggers)


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "modernbert", "xlnet", "deberta-v2"])
def test_each_architecture_is_cut_refitted_and_restored(kind, tmp_path):
    encoder = TransformerEncoder(name=str(make_encoder(tmp_path, kind)))
    encoder.vocab = spacy.blank("en").vocab
    encoder.prepare("")
    lines = toy_corpus(tmp_path / "text.txt", 10).read_text().split("\n")
    windows = [Window(x, 50, range(len(x))) for line in lines if (x := re.findall(r"\w+", line))]
    words = [window.words for window in windows]
    drop_layers(encoder.eval(), torch.nn.Identity(), windows, 0.5, torch.float32)
    wanted = encoder(words).detach()
    quantize(encoder, windows)
    twin = TransformerEncoder(name="not needed")
    twin.restore(json.loads(json.dumps(encoder.settings())))
    twin.load_state_dict(encoder.state_dict(), assign=True)
    assert twin.depth == 1 and twin.int8
    with torch.no_grad():
        torch.testing.assert_close(twin.eval()(words), wanted, atol=0.05, rtol=0)
