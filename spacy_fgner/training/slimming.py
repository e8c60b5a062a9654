"""Makes a trained tagger's transformer cheaper: fewer layers, then 8-bit integers."""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import deepcopy
from random import Random

import torch
import torch.nn.functional as F
from thinc.api import Adam
from torch import Tensor, nn

from ..layers.encoder import Encoder
from ..layers.heads import TagHead
from ..layers.int8 import Ranges, swap_linears
from ..layers.transformer import TransformerEncoder
from ..progress import counted
from ..windows.batches import batch_by_pieces, encode
from ..windows.plan import Window
from .optimizer import GroupedAdamW
from .plan import rate_factor

_STEP_PIECES = 400
_RATE, _LEARNING_LAYERS = 2e-4, 4
# Softer probabilities also show which wrong tags the model found nearly right.
_TEMPERATURE = 2.0
_MEASURED_WINDOWS = 150


def transformers_in(encoder: Encoder) -> list[TransformerEncoder]:
    return [part for part in encoder.modules() if isinstance(part, TransformerEncoder)]


def drop_layers(
    encoder: Encoder, head: nn.Module, windows: Sequence[Window], kept: float, dtype: torch.dtype
) -> None:
    """Keep a share of the layers, and teach the top ones to give what all of them gave."""
    whole, learning = deepcopy(encoder, {id(encoder.vocab): encoder.vocab}), []
    for part in transformers_in(encoder):
        if (layers := max(round(kept * part.depth), 1)) < part.depth:
            part.keep_layers(layers)
            part.use_precision(dtype)
            learning += part.train_only_top(_LEARNING_LAYERS)
    if not learning:
        return
    optimizer = GroupedAdamW((parameter, 1.0) for parameter in learning)
    batches = list(batch_by_pieces(windows, _STEP_PIECES))
    Random(0).shuffle(batches)
    for step, indices in enumerate(counted(batches, "Refitting", "steps")):
        batch = [windows[index] for index in indices]
        with torch.no_grad():
            wanted = encode(whole, batch)
        _difference(encode(encoder, batch), wanted, head).backward(inputs=learning)
        optimizer.step(Adam(_RATE * rate_factor(step, len(batches))))


def _difference(vectors: Tensor, wanted: Tensor, head: nn.Module) -> Tensor:
    loss = F.mse_loss(vectors, wanted) / wanted.var(0).mean().nan_to_num(1.0).clamp(min=1e-3)
    if isinstance(head, TagHead):
        ours, theirs = ((head(x) / _TEMPERATURE).log_softmax(1) for x in (vectors, wanted))
        loss += _TEMPERATURE**2 * F.kl_div(ours, theirs, reduction="batchmean", log_target=True)
    return loss


@torch.no_grad()
def quantize(encoder: Encoder, windows: Sequence[Window]) -> None:
    """Measure the inputs of every linear layer on some of the windows, and go over to bytes."""
    sample = Random(0).sample(windows, min(len(windows), _MEASURED_WINDOWS))
    for part in transformers_in(encoder):
        linears = (layer for layer in part.modules() if isinstance(layer, nn.Linear))
        seen = {linear: Ranges(linear.in_features) for linear in linears}
        with ExitStack() as hooks:
            for linear, ranges in seen.items():
                hooks.enter_context(linear.register_forward_pre_hook(ranges))
            for window in sample:
                # Alone, so that no padding is measured; and by the path that calls the hooks.
                part.layers([window.words])
        for old, new in swap_linears(part.model).items():
            new.approximate(old, seen[old])
