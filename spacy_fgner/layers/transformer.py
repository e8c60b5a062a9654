"""Any Hugging Face encoder."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..errors import InputError
from . import unpadded
from .encoder import Encoder, length_mask
from .int8 import Int8Linear, swap_linears
from .pieces import Pieces

_BY_LANGUAGE = {
    "auto": {
        "en": "FacebookAI/roberta-base",
        "zh": "google-bert/bert-base-chinese",
        "": "FacebookAI/xlm-roberta-base",
    },
    "small": {
        "en": "sentence-transformers/all-MiniLM-L6-v2",
        "": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    },
}


class TransformerEncoder(Encoder):
    """A word's vector is the last layer's state of its first piece.

    name: a model on the Hugging Face hub, a folder, or "auto" or "small".
    layer_decay: each layer learns at this multiple of the rate of the one above it.
    capitals: tell a lower-case BERT which words had a capital, by their segment.
    """

    def __init__(self, *, name: str, layer_decay: float = 1.0, capitals: bool = False) -> None:
        super().__init__()
        self.name, self.layer_decay, self.capitals = name, layer_decay, capitals
        self._unpadded = unpadded.Unpadded()

    def prepare(self, characters: Collection[str]) -> None:
        from transformers import AutoModel

        name = self.name
        if by_language := _BY_LANGUAGE.get(name):
            name = by_language.get(self.vocab.lang, by_language[""])
        tokenizer, model = load_pretrained(name, AutoModel)
        self._adopt(model, Pieces.of(tokenizer))

    def settings(self) -> dict[str, Any]:
        config = self.model.config.to_dict()
        config.pop("_name_or_path", None)
        return {
            "config": config,
            "pieces": self.pieces.settings,
            "int8": self.int8,
            "capitals": self.capitals,
        }

    def restore(self, settings: dict[str, Any]) -> None:
        from transformers import AutoConfig

        model = _empty_model(AutoConfig.for_model(**settings["config"]))
        self._adopt(model, Pieces(**settings["pieces"]))
        self.capitals = settings.get("capitals", False)
        if settings.get("int8"):
            swap_linears(model)

    @property
    def int8(self) -> bool:
        return any(isinstance(layer, Int8Linear) for layer in self.model.modules())

    @property
    def depth(self) -> int:
        return self.model.config.num_hidden_layers

    def keep_layers(self, count: int) -> None:
        """Drop the layers above the first `count`."""
        config = deepcopy(self.model.config)
        config.num_hidden_layers = count
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:count]
        model = _empty_model(config)
        model.load_state_dict(self.model.state_dict(), strict=False)
        self._adopt(model.to(self.model.device).train(self.training), self.pieces)

    def train_only_top(self, count: int) -> list[Tensor]:
        """Freeze all but the top `count` layers, and return their parameters."""
        for parameter, height in self._heights():
            parameter.requires_grad_(height > max(self.depth - count, 0))
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    def _adopt(self, model: Any, pieces: Pieces) -> None:
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        # A few rows of this table are seen in training, yet all would be stepped.
        model.get_input_embeddings().requires_grad_(False)
        self.model, self.pieces, self.width = model, pieces, model.config.hidden_size
        # RoBERTa keeps two positions for itself; XLNet has no limit and says -1.
        positions = getattr(model.config, "max_position_embeddings", -1)
        if positions > 0:
            self.max_pieces = positions - 2 - len(pieces.prefix) - len(pieces.suffix)

    def sizes(self, words: Sequence[str]) -> list[int]:
        return list(map(len, self.pieces(words)))

    def use_precision(self, dtype: torch.dtype) -> None:
        cast_parameters(self, dtype)
        self._unpadded = unpadded.Unpadded()

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._unpadded = unpadded.Unpadded()
        return super().train(mode)

    def rate_factors(self, fresh: float) -> Iterator[tuple[Tensor, float]]:
        if self.int8:
            raise InputError("an optimized pipeline cannot be trained; train its original")
        for parameter, height in self._heights():
            if parameter.requires_grad:
                yield parameter, self.layer_decay ** (self.depth - height)

    def _heights(self) -> Iterator[tuple[Tensor, int]]:
        """Each parameter with the number of its layer; the embeddings are 0."""
        for name, parameter in self.model.named_parameters():
            number = re.search(r"\.(\d+)\.", name)
            yield parameter, int(number[1]) + 1 if number else 0 if "embed" in name else self.depth

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        ids, lengths, firsts = self._lay_out(windows)
        segments = self._segments(windows, ids, firsts)
        if unpadded.fits(self.model):
            return self._unpadded(self.model, ids, segments, lengths, firsts).float()
        output, mask = self._run_padded(ids, segments, lengths)
        return output.last_hidden_state[mask][firsts].float()

    def layers(self, windows: Sequence[Sequence[str]]) -> list[Tensor]:
        """The words' vectors after the embeddings and after each layer."""
        ids, lengths, firsts = self._lay_out(windows)
        segments = self._segments(windows, ids, firsts)
        output, mask = self._run_padded(ids, segments, lengths, output_hidden_states=True)
        return [states[mask][firsts].float() for states in output.hidden_states]

    def _lay_out(self, windows: Sequence[Sequence[str]]) -> tuple[Tensor, list[int], Tensor]:
        """All pieces end to end, each window's number of them, and where each word starts."""
        ids: list[int] = []
        firsts, lengths = [], []
        for window in windows:
            start = len(ids)
            ids += self.pieces.prefix
            for word in self.pieces(window):
                firsts.append(len(ids))
                ids += word
            ids += self.pieces.suffix
            lengths.append(len(ids) - start)
        device = self.model.device
        return torch.tensor(ids, device=device), lengths, torch.tensor(firsts, device=device)

    def _segments(
        self, windows: Sequence[Sequence[str]], ids: Tensor, firsts: Tensor
    ) -> Tensor | None:
        if not self.capitals or getattr(self.model.config, "type_vocab_size", 0) < 2:
            return None
        marks = ids.new_tensor([word[0].isupper() for window in windows for word in window])
        return torch.zeros_like(ids).index_put_((firsts,), marks)

    def _run_padded(
        self, ids: Tensor, segments: Tensor | None, lengths: list[int], **options: Any
    ) -> tuple[Any, Tensor]:
        if segments is not None:
            options["token_type_ids"] = pad_sequence(list(segments.split(lengths)), True)
        padded = pad_sequence(list(ids.split(lengths)), True, self.pieces.padding)
        mask = length_mask(lengths, ids.device)
        return self.model(input_ids=padded, attention_mask=mask.long(), **options), mask


def _empty_model(config: Any) -> Any:
    from transformers import AutoModel
    from transformers.initialization import no_init_weights

    with no_init_weights():
        return AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)


def cast_parameters(module: torch.nn.Module, dtype: torch.dtype) -> None:
    """Parameters only: buffers such as rotary frequencies need their float32."""
    for parameter in module.parameters():
        parameter.data = parameter.data.to(dtype)


def load_pretrained(name: str, kind: Any) -> tuple[Any, Any]:
    """The tokenizer and the model, of an `Auto…` class, in float32."""
    from transformers import AutoTokenizer

    try:
        with quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = kind.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        if (name.count("/") > 1 or name.startswith((".", "/", "~"))) and not Path(name).is_dir():
            cause = "no such folder"
        raise InputError(f"cannot load the encoder '{name}': {cause}") from error
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f"the encoder '{name}' has no fast tokenizer, which the tagger needs")
    return tokenizer, model


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Without the report on a checkpoint's unused heads, which is expected here."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
