"""ELMo's bidirectional language model (Peters et al. 2018), from the official files."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import InputError
from .encoder import Encoder, length_mask
from .lstm import pad, reverse

LAYERS = 3
# ELMo reads UTF-8 bytes, and these marks.
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _PADDING = range(256, 261)


class LanguageModel(Encoder):
    """Gives its three layers side by side. Each window starts from the zero state.

    The weights keep their names and shapes of the HDF5 file.
    """

    def __init__(self, *, options: str | None, weights: str | None) -> None:
        super().__init__()
        self.paths = options, weights

    def prepare(self, characters: Collection[str]) -> None:
        import h5py

        options, weights = self.paths
        if not options or not weights:
            raise InputError("ELMo needs --paths.elmo_options and --paths.elmo_weights")
        tensors: dict[str, Tensor] = {}

        def collect(name: str, item: Any) -> None:
            if isinstance(item, h5py.Dataset):
                tensors[name] = torch.as_tensor(item[()])

        try:
            with h5py.File(weights) as file:
                file.visititems(collect)
            shapes = {name: list(tensor.shape) for name, tensor in tensors.items()}
            self.restore({"options": json.loads(Path(options).read_bytes()), "shapes": shapes})
            self.weights.load_state_dict(tensors)
            self([["trial"]])
        except (OSError, ValueError, KeyError, AttributeError, RuntimeError) as error:
            raise InputError(f"{options}, {weights}: not a pair of ELMo files ({error})") from error

    def settings(self) -> dict[str, Any]:
        shapes = {name: list(tensor.shape) for name, tensor in self.weights.items()}
        return {"options": self.options, "shapes": shapes}

    def restore(self, settings: dict[str, Any]) -> None:
        self.options = settings["options"]
        shapes = settings["shapes"].items()
        self.weights = nn.ParameterDict({name: torch.empty(shape) for name, shape in shapes})
        self.width = LAYERS * 2 * self.options["lstm"]["projection_dim"]

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        return torch.cat(self.layers(windows), dim=1)

    def layers(self, windows: Sequence[Sequence[str]]) -> list[Tensor]:
        rows: dict[tuple[int, ...], int] = {}
        spellings = [
            spelling
            for window in windows
            for spelling in (
                (_SENTENCE_START,),
                *(tuple(word.encode(errors="ignore")) for word in window),
                (_SENTENCE_END,),
            )
        ]
        order = [rows.setdefault(spelling, len(rows)) for spelling in spellings]
        tokens = self._embed(list(rows))[order]
        mask = length_mask([len(window) + 2 for window in windows], tokens.device)
        ahead = pad(tokens, mask)
        behind = reverse(ahead, mask)
        layers = [torch.cat([ahead, ahead], dim=2)]
        for depth in range(LAYERS - 1):
            ahead, behind = self._lstm(ahead, 0, depth), self._lstm(behind, 1, depth)
            layers.append(torch.cat([ahead, reverse(behind, mask)], dim=2))
        return [layer[:, 1:-1][mask[:, 2:]] for layer in layers]

    def _embed(self, spellings: list[tuple[int, ...]]) -> Tensor:
        options, weights = self.options["char_cnn"], self.weights
        size = options["max_characters_per_token"]
        marked = [[_WORD_START, *spelling[: size - 2], _WORD_END] for spelling in spellings]
        ids = torch.tensor([word + [_PADDING] * (size - len(word)) for word in marked])
        letters = weights["char_embed"][ids].transpose(1, 2)
        filtered = [
            F.conv1d(
                letters, weights[f"CNN/W_cnn_{i}"][0].permute(2, 1, 0), weights[f"CNN/b_cnn_{i}"]
            )
            for i in range(len(options["filters"]))
        ]
        activation = {"relu": torch.relu, "tanh": torch.tanh}[options["activation"]]
        state = activation(torch.cat([x.amax(2) for x in filtered], dim=1))

        def affine(group: str, name: str) -> Tensor:
            return state @ weights[f"{group}/W_{name}"] + weights[f"{group}/b_{name}"]

        for i in range(options["n_highway"]):
            gate = affine(f"CNN_high_{i}", "carry").sigmoid()
            state = gate * affine(f"CNN_high_{i}", "transform").relu() + (1 - gate) * state
        return affine("CNN_proj", "proj")

    def _lstm(self, rows: Tensor, direction: int, depth: int) -> Tensor:
        """TensorFlow's projected and clipped LSTM cell, which torch's cannot be made into."""
        options = self.options["lstm"]
        cell_name = f"RNN_{direction}/RNN/MultiRNNCell/Cell{depth}/LSTMCell"
        kernel, bias, projection = (self.weights[f"{cell_name}/{x}"] for x in ("W_0", "B", "W_P_0"))
        from_input, from_state = kernel.chunk(2)
        state, cell = torch.zeros_like(rows[:, 0]), rows.new_zeros(len(rows), options["dim"])
        states = []
        for step in (rows @ from_input + bias).unbind(1):
            write, new, forget, show = (step + state @ from_state).chunk(4, dim=1)
            cell = (forget + 1).sigmoid() * cell + write.sigmoid() * new.tanh()
            cell = cell.clamp(-options["cell_clip"], options["cell_clip"])
            state = (show.sigmoid() * cell.tanh()) @ projection
            state = state.clamp(-options["proj_clip"], options["proj_clip"])
            states.append(state)
        output = torch.stack(states, dim=1)
        return output + rows if depth and options["use_skip_connections"] else output
