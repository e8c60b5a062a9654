import spacy
import torch
from helpers import make_elmo, quick, train
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.layers.transformer import TransformerEncoder
from spacy_fgner.recipes.probe import probe


@torch.no_grad()
def test_the_last_layer_is_what_the_tagger_reads(tiny_encoder):
    encoder, windows = TransformerEncoder(name=str(tiny_encoder)), [["Ada", "xyz", "so"], ["Bob"]]
    encoder.vocab = spacy.blank("en").vocab
    encoder.prepare(())
    layers = encoder.eval().layers(windows)
    assert len(layers) == 3
    torch.testing.assert_close(layers[-1], encoder(windows), atol=1e-4, rtol=0)


def test_a_type_that_takes_context_is_known_only_above_the_embeddings(tiny_encoder, tmp_path):
    corpus = tmp_path / "paris.txt"
    corpus.write_text("met [Paris](person) later\n\nin [Paris](place) later\n\n" * 40)
    train("default", corpus, tmp_path / "out", **quick(tiny_encoder))
    embeddings, _, last = probe(str(tmp_path / "out/model-best"), corpus, corpus, 2000)
    assert (embeddings.boundary_f, embeddings.typed_f, last.typed_f) == (1, 0.5, 1)


def test_the_command_plots_a_transformer_beside_elmo(tiny_encoder, toy_train, toy_test, tmp_path):
    make_elmo(tmp_path)
    figure = tmp_path / "probe.png"
    arguments = [tiny_encoder, tmp_path, "--train", toy_train, "--dev", toy_test, "-o", figure]
    result = CliRunner().invoke(app, ["probe", *map(str, arguments)])
    assert result.stdout.count("\n    2 ") == 2 and figure.read_bytes().startswith(b"\x89PNG")
