import os
from functools import cache

import pytest
import torch
from helpers import make_encoder, quick, save_kind, toy_corpus, train

# The test models are so small that threads only get in each other's way.
torch.set_num_threads(1)
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a tiny BERT with random weights."""
    return make_encoder(tmp_path_factory.mktemp("encoder"), "bert")


@pytest.fixture(scope="session")
def toy_train(tmp_path_factory):
    return toy_corpus(tmp_path_factory.mktemp("toy") / "train.txt", 120, seed=0)


@pytest.fixture(scope="session")
def toy_test(tmp_path_factory):
    return toy_corpus(tmp_path_factory.mktemp("toy") / "test.txt", 30, seed=1)


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, tiny_encoder, toy_train):
    """The folder of a pipeline that `default.cfg` trained on the toy corpus."""
    output = tmp_path_factory.mktemp("trained")
    train("default", toy_train, output, **quick(tiny_encoder), components__fgner_tagger__window=64)
    return output / "model-best"


@pytest.fixture(scope="session")
def toy_pipeline(tmp_path_factory, toy_model, tiny_encoder, toy_train, toy_test):
    """Gives the folder of a pipeline of any of `helpers.KINDS`, which is made at its first use."""

    @cache
    def saved(kind):
        if kind == "tagger":
            return toy_model
        folder = tmp_path_factory.mktemp(kind) / "model"
        save_kind(kind, folder, saved, tiny_encoder, toy_train, toy_test)
        return folder

    return saved
