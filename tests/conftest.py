import os

import pytest
import torch
from helpers import make_encoder

# The test models are so small that threads only get in each other's way.
torch.set_num_threads(1)
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a tiny BERT with random weights."""
    return make_encoder(tmp_path_factory.mktemp("encoder"), "bert")
