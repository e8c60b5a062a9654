import json
import os
from pathlib import Path

import h5py
import pytest
import torch
from helpers import make_elmo, make_encoder
from torch.nn.utils.rnn import pack_sequence, unpack_sequence
from transformers import AutoModel, AutoTokenizer

from spacy_fgner.layers import unpadded
from spacy_fgner.layers.combine import Concatenation, Frozen
from spacy_fgner.layers.elmo import LanguageModel
from spacy_fgner.layers.encoder import length_mask
from spacy_fgner.layers.lstm import BiLSTM, LSTMEncoder, pad
from spacy_fgner.layers.transformer import TransformerEncoder
from spacy_fgner.layers.word_features import Casing, CharacterCNN, CharacterLSTM

WINDOWS = [["Ada", "met", "Quixotic", "Bob"], ["so"], ["it", "rained", "in", "Parisian", "1999"]]
TYPES = ["bert", "roberta", "xlm-roberta", "distilbert", "modernbert", "xlnet", "deberta-v2"]


def prepared(encoder):
    encoder.prepare("abcdefghijklmnopqrstuvwxyz")
    return encoder.eval()


def by_transformers(name, windows):
    """Each window alone through the library's own tokenizer and model."""
    tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    model = AutoModel.from_pretrained(name)
    vectors = []
    for words in windows:
        pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        firsts = [pieces.word_ids().index(number) for number in range(len(words))]
        vectors.append(model(pieces["input_ids"]).last_hidden_state[0, firsts])
    return model, torch.cat(vectors)


@pytest.mark.parametrize("model_type", TYPES)
def test_vectors_and_gradients_equal_the_librarys(model_type, tmp_path):
    name = str(make_encoder(tmp_path, model_type))
    encoder = prepared(TransformerEncoder(name=name))
    model, expected = by_transformers(name, WINDOWS)
    with torch.no_grad():
        torch.testing.assert_close(encoder(WINDOWS), expected, atol=1e-4, rtol=0)
    direction = torch.randn_like(expected)
    (expected * direction).sum().backward()
    (encoder(WINDOWS) * direction).sum().backward()
    for key, parameter in encoder.model.named_parameters():
        if parameter.grad is not None:
            wanted = model.get_parameter(key).grad
            torch.testing.assert_close(parameter.grad, wanted, atol=1e-3, rtol=1e-3)
    twin = TransformerEncoder(name="not needed")
    twin.restore(json.loads(json.dumps(encoder.settings())))
    twin.load_state_dict(encoder.state_dict())
    torch.testing.assert_close(twin.eval()(WINDOWS), expected, atol=1e-4, rtol=0)
    twin.use_precision(torch.bfloat16)
    torch.testing.assert_close(twin(WINDOWS), expected, atol=0.1, rtol=0)


@torch.no_grad()
def test_a_pretrained_encoder_equals_the_librarys():
    name = "distilbert/distilroberta-base"
    encoder = prepared(TransformerEncoder(name=name))
    windows = [*WINDOWS[:2], ["so"] * encoder.max_pieces]
    torch.testing.assert_close(
        encoder(windows), by_transformers(name, windows)[1], atol=1e-3, rtol=0
    )


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = unpadded._dropout(torch.ones(1001, 77), 0.1)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@torch.no_grad()
def test_the_bilstm_equals_torchs_on_packed_sequences():
    ours, theirs = BiLSTM(3, 4), torch.nn.LSTM(3, 4, bidirectional=True)
    weights = {f"{key}_reverse": value for key, value in ours.behind.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | weights)
    rows, mask = [torch.randn(n, 3) for n in (5, 2, 1)], length_mask([5, 2, 1], "cpu")
    expected = torch.cat(unpack_sequence(theirs(pack_sequence(rows))[0]))
    torch.testing.assert_close(ours(pad(torch.cat(rows), mask), mask)[mask], expected)


@torch.no_grad()
def test_concatenated_encoders_ignore_the_rest_of_the_batch(tmp_path, tiny_encoder):
    options, weights = make_elmo(tmp_path)
    parts = Concatenation(
        LanguageModel(options=options, weights=weights),
        TransformerEncoder(name=str(tiny_encoder)),
        CharacterCNN(embedding=4, filters=5, size=3),
        CharacterLSTM(embedding=4, hidden=3),
        Casing(),
    )
    encoder = prepared(LSTMEncoder(parts, hidden=6, layers=2, dropout=0.5))
    assert parts.width == 48 + 48 + 5 + 6 + 7
    torch.testing.assert_close(encoder(WINDOWS), torch.cat([encoder([one]) for one in WINDOWS]))


def test_a_frozen_encoder_reads_a_training_window_once(tiny_encoder):
    frozen, read = prepared(Frozen(TransformerEncoder(name=str(tiny_encoder)))), []
    expected = frozen(WINDOWS)
    frozen.inner.register_forward_pre_hook(lambda _, arguments: read.extend(arguments[0]))
    frozen.train()(WINDOWS[1:])
    torch.testing.assert_close(frozen(WINDOWS), expected)
    assert sorted(map(list, read)) == sorted(WINDOWS) and not list(frozen.rate_factors(1))


@pytest.mark.skipif(
    "FGNER_DATA" not in os.environ, reason="needs AllenAI's biLM in $FGNER_DATA/elmo"
)
@torch.no_grad()
def test_elmo_matches_the_official_activations():
    folder = Path(os.environ["FGNER_DATA"], "elmo")
    model = prepared(
        LanguageModel(options=folder / "options.json", weights=folder / "lm_weights.hdf5")
    )
    for number, stream in enumerate(json.loads((folder / "sentences.json").read_text())):
        with h5py.File(folder / f"lm_embeddings_{number}.hdf5") as file:
            expected = [torch.as_tensor(file[str(n)][()]) for n in range(len(stream))]
        first = model.layers([stream[0].split()])[2]
        torch.testing.assert_close(first, torch.cat(list(expected[0]), dim=1), atol=1e-4, rtol=0)
        # The official run carried its state on from sentence to sentence: join them to do the same.
        spelled = [[(256,), *(tuple(w.encode()) for w in text.split()), (257,)] for text in stream]
        for direction, step in enumerate((1, -1)):
            rows = model._embed([word for words in spelled for word in words[::step]])[None]
            rows = model._lstm(model._lstm(rows, direction, 0), direction, 1)[0]
            for got, wanted in zip(rows.split(list(map(len, spelled))), expected, strict=True):
                got = got[1:-1].flip(0) if direction else got[1:-1]
                torch.testing.assert_close(got, wanted[direction], atol=1e-4, rtol=0)
