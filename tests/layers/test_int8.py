import pickle

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from spacy_fgner.layers import int8


def approximated(rows, bias=True):
    linear, seen = nn.Linear(rows.shape[1], 96, bias=bias), int8.Ranges(rows.shape[1])
    for part in rows.split(100):
        seen(linear, (part,))
    layer = int8.Int8Linear(rows.shape[1], 96)
    layer.approximate(linear, seen)
    return linear, layer


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_it_is_near_the_float_layer_despite_outlying_inputs(seed):
    torch.manual_seed(seed)
    rows = torch.randn(1200, 64)
    rows[:, 3], rows[:, 7], rows[:, 9] = 200 + rows[:, 3], 10 * rows[:, 7], 0
    linear, layer = approximated(rows[:1000], bias=bool(seed))
    wanted = linear(rows[1000:])
    assert (layer(rows[1000:]) - wanted).square().mean().sqrt() < 0.02 * wanted.std(0).mean()
    torch.testing.assert_close(layer(rows[1000:], gelu=True), F.gelu(wanted), atol=0.3, rtol=0)


@torch.no_grad()
def test_the_result_is_the_same_alone_after_pickling_and_without_vnni(monkeypatch):
    torch.manual_seed(0)
    rows = torch.randn(300, 64)
    layer = approximated(rows)[1]
    rows[0] *= 1e6
    wanted = layer(rows.view(3, 100, 64), gelu=True).flatten(0, 1)
    torch.testing.assert_close(layer(rows[5:6], gelu=True), wanted[5:6])
    torch.testing.assert_close(pickle.loads(pickle.dumps(layer))(rows, gelu=True), wanted)
    monkeypatch.setattr(int8, "multiplies_bytes", lambda: False)
    torch.testing.assert_close(layer(rows, gelu=True), wanted, atol=1e-4, rtol=0)
