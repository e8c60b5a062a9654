"""Continues an encoder's masked-language-model training on unlabelled text."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from math import ceil
from pathlib import Path
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Adam
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..errors import InputError
from ..layers.pieces import Pieces
from ..layers.transformer import cast_parameters, load_pretrained, quiet_transformers
from ..output import whole
from ..progress import counted
from ..runtime.device import pick_device, pick_precision
from ..training.optimizer import GroupedAdamW
from ..training.plan import rate_factor
from ..windows.words import split_words

# BERT's recipe: of the chosen pieces, 80% are masked, 10% swapped and 10% left.
CHOSEN, MASKED, SWAPPED = 0.15, 0.8, 0.1
ROW_PIECES = 126
_MARK = "adapted.txt"
_OWN_FILES = re.compile(
    rf"{_MARK}|(generation_)?config\.json|model.*\.safetensors.*|tokenizer.*|.*\.model"
    r"|(special_tokens_map|added_tokens)\.json|vocab\.\w+|merges\.txt|chat_template\.jinja"
)


def adapt(
    encoder: str, texts: Iterable[str], output: Path, *, epochs: float, batch: int, rate: float
) -> tuple[float, float]:
    """Write the adapted encoder. Returns the loss on held-out rows before and after."""
    from transformers import AutoModelForMaskedLM

    _check_output(output)
    torch.manual_seed(0)
    tokenizer, model = load_pretrained(encoder, AutoModelForMaskedLM)
    learner = _Learner(model, tokenizer)
    with tempfile.TemporaryFile() as file:
        stream = _to_disk(texts, learner.pieces, file)
        rows = torch.randperm(ceil(len(stream) / ROW_PIECES)).tolist()
        if len(rows) < 2:
            raise InputError(f"too little text to adapt on: {len(stream)} word pieces")
        held = min(ceil(len(rows) / 20), 64)
        held_out, rows = rows[:held], rows[held:]

        def read(numbers: list[int]) -> list[list[int]]:
            return [stream[n * ROW_PIECES : (n + 1) * ROW_PIECES].tolist() for n in numbers]

        before = learner.measure(read(held_out))
        steps = ceil(epochs * len(rows) / batch)
        batches = _batches(rows, batch)
        for step in counted(range(steps), "Adapting", "steps"):
            learner.step(read(next(batches)), rate * rate_factor(step, steps))
        after = learner.measure(read(held_out))
    _check_output(output)
    with whole(output) as draft, quiet_transformers():
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        (draft / _MARK).write_text(f"{encoder}, after {steps} more steps of masked training\n")
    return before, after


def _check_output(output: Path) -> None:
    names = [path.name for path in output.iterdir()] if output.exists() else []
    if names and not (_MARK in names and all(map(_OWN_FILES.fullmatch, names))):
        raise InputError(f"{output}: exists and is not an adapted encoder; choose another folder")


class _Learner:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.device = pick_device()
        self.model, self.tokenizer = model.to(self.device), tokenizer
        self.pieces = Pieces.of(tokenizer)
        cast_parameters(model, pick_precision(self.device))
        self.optimizer = GroupedAdamW((parameter, 1.0) for parameter in model.parameters())

    def step(self, rows: list[list[int]], rate: float) -> None:
        self.model.train()
        # In parts, so that memory does not grow with the batch.
        for start in range(0, len(rows), 16):
            part = rows[start : start + 16]
            (self._loss(part, torch.default_generator) * len(part) / len(rows)).backward()
        self.optimizer.step(Adam(rate, L2=0.01))

    def measure(self, rows: list[list[int]]) -> float:
        self.model.eval()
        with torch.no_grad():
            return self._loss(rows, torch.Generator().manual_seed(0)).item()

    def _loss(self, rows: list[list[int]], random: torch.Generator) -> Tensor:
        prefix, suffix = self.pieces.prefix, self.pieces.suffix
        ids = pad_sequence([torch.tensor(prefix + row + suffix) for row in rows], True, -1)
        real = ids >= 0
        places, lengths = torch.arange(ids.shape[1]), real.sum(1, keepdim=True)
        own = (places >= len(prefix)) & (places < lengths - len(suffix))
        draws = torch.rand(ids.shape, generator=random).masked_fill(~own, 1)
        chosen = draws <= draws.min().clamp(min=CHOSEN)
        swaps = torch.randint(len(self.tokenizer), ids.shape, generator=random)
        inputs = swaps.where(draws < CHOSEN * (MASKED + SWAPPED), ids)
        inputs[draws < CHOSEN * MASKED] = self.tokenizer.mask_token_id
        inputs[~real] = self.pieces.padding

        # Scoring the whole vocabulary at every piece would cost half as much again as the encoder.
        def keep_chosen(module: Any, arguments: Any, states: Any) -> None:
            states.last_hidden_state = states.last_hidden_state[chosen.to(self.device)][None]

        with self.model.base_model.register_forward_hook(keep_chosen):
            mask = real.long().to(self.device)
            logits = self.model(input_ids=inputs.to(self.device), attention_mask=mask).logits
        return F.cross_entropy(logits[0].float(), ids[chosen].to(self.device))


def _to_disk(texts: Iterable[str], pieces: Pieces, file: Any) -> numpy.ndarray:
    """The pieces of all texts end to end, split as the tagger splits them, and mapped from disk."""
    for text in texts:
        ids = [piece for word in pieces(split_words(text)) for piece in word]
        file.write(numpy.array(ids, dtype="int32").tobytes())
    file.flush()
    return numpy.memmap(file, "int32", "r") if file.tell() else numpy.empty(0)


def _batches(rows: list[int], size: int) -> Iterator[list[int]]:
    while True:
        for part in torch.randperm(len(rows)).split(size):
            yield [rows[index] for index in part]
