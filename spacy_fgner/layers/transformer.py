"""Any Hugging Face encoder."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..errors import InputError
from . import unpadded
from .encoder import Encoder, length_mask
from .pieces import Pieces


class TransformerEncoder(Encoder):
    """A word's vector is the last layer's state of its first piece.

    name: a model on the Hugging Face hub, a folder, or "auto" for one that suits the language.
    layer_decay: each layer learns at this multiple of the rate of the one above it.
    """

    def __init__(self, *, name: str, layer_decay: float = 1.0) -> None:
        super().__init__()
        self.name, self.layer_decay = name, layer_decay
        self._unpadded = unpadded.Unpadded()

    def prepare(self, characters: Collection[str]) -> None:
        from transformers import AutoModel

        name = default_encoder(self.vocab.lang) if self.name == "auto" else self.name
        tokenizer, model = load_pretrained(name, AutoModel)
        self._adopt(model, Pieces.of(tokenizer))

    def settings(self) -> dict[str, Any]:
        config = self.model.config.to_dict()
        config.pop("_name_or_path", None)
        return {"config": config, "pieces": self.pieces.settings}

    def restore(self, settings: dict[str, Any]) -> None:
        from transformers import AutoConfig, AutoModel
        from transformers.initialization import no_init_weights

        with no_init_weights():
            config = AutoConfig.for_model(**settings["config"])
            model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        self._adopt(model, Pieces(**settings["pieces"]))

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
        layers = self.model.config.num_hidden_layers
        for name, parameter in self.model.named_parameters():
            if parameter.requires_grad:
                number = re.search(r"\.(\d+)\.", name)
                height = int(number[1]) + 1 if number else 0 if "embed" in name else layers
                yield parameter, self.layer_decay ** (layers - height)

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        ids, lengths, firsts = self._lay_out(windows)
        if unpadded.fits(self.model):
            return self._unpadded(self.model, ids, lengths, firsts).float()
        output, mask = self._run_padded(ids, lengths)
        return output.last_hidden_state[mask][firsts].float()

    def layers(self, windows: Sequence[Sequence[str]]) -> list[Tensor]:
        """The words' vectors after the embeddings and after each layer."""
        ids, lengths, firsts = self._lay_out(windows)
        output, mask = self._run_padded(ids, lengths, output_hidden_states=True)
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

    def _run_padded(self, ids: Tensor, lengths: list[int], **options: bool) -> tuple[Any, Tensor]:
        padded = pad_sequence(list(ids.split(lengths)), True, self.pieces.padding)
        mask = length_mask(lengths, ids.device)
        return self.model(input_ids=padded, attention_mask=mask.long(), **options), mask


def cast_parameters(module: torch.nn.Module, dtype: torch.dtype) -> None:
    """Parameters only: buffers such as rotary frequencies need their float32."""
    for parameter in module.parameters():
        parameter.data = parameter.data.to(dtype)


def default_encoder(lang: str) -> str:
    by_language = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}
    return by_language.get(lang, "FacebookAI/xlm-roberta-base")


def load_pretrained(name: str, kind: Any) -> tuple[Any, Any]:
    """The tokenizer and the model, of an `Auto…` class, in float32."""
    from transformers import AutoTokenizer

    try:
        with quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = kind.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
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
