"""Bidirectional LSTMs."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .combine import Wrapper
from .encoder import Encoder, length_mask


class BiLSTM(nn.Module):
    """One layer. Padded rows take torch's fused kernel, which packed sequences do not on a CPU."""

    def __init__(self, width: int, hidden: int, *, state_dropout: float = 0.0) -> None:
        super().__init__()
        self.state_dropout = state_dropout
        self.ahead = nn.LSTM(width, hidden, batch_first=True)
        self.behind = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, rows: Tensor, mask: Tensor) -> Tensor:
        """[rows, steps, width] to [rows, steps, 2 × hidden]; padding reaches no real step."""
        behind = reverse(self._run(self.behind, reverse(rows, mask)), mask)
        return torch.cat([self._run(self.ahead, rows), behind], dim=2)

    def _run(self, lstm: nn.LSTM, rows: Tensor) -> Tensor:
        if not (self.training and self.state_dropout):
            return lstm(rows)[0]
        # The kernel takes no mask, but to drop a unit of the state is to drop its weights.
        weights = lstm.get_parameter("weight_hh_l0")
        dropped = weights * F.dropout(torch.ones_like(weights[0]), self.state_dropout)
        return torch.func.functional_call(lstm, {"weight_hh_l0": dropped}, (rows,))[0]


def reverse(rows: Tensor, mask: Tensor) -> Tensor:
    """Turn the real steps of each row round, and leave its padding at the end."""
    steps = torch.arange(mask.shape[1], device=mask.device)
    order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
    return rows.gather(1, order[:, :, None].expand_as(rows))


def pad(vectors: Tensor, mask: Tensor) -> Tensor:
    """[steps of all rows, width] to [rows, steps, width]."""
    rows = vectors.new_zeros(*mask.shape, vectors.shape[1])
    rows[mask] = vectors
    return rows


class LSTMEncoder(Wrapper):
    """BiLSTM layers over another encoder. Dropout of inputs and states is the same at each step."""

    def __init__(self, inner: Encoder, *, hidden: int, layers: int, dropout: float) -> None:
        super().__init__(inner)
        self.hidden, self.depth, self.dropout = hidden, layers, dropout

    def build(self) -> None:
        self.width = 2 * self.hidden
        widths = [self.inner.width] + [self.width] * (self.depth - 1)
        self.layers = nn.ModuleList(
            BiLSTM(width, self.hidden, state_dropout=self.dropout) for width in widths
        )

    def forward(self, windows: Sequence[Sequence[str]]) -> Tensor:
        vectors = self.inner(windows)
        mask = length_mask(list(map(len, windows)), vectors.device)
        rows = pad(vectors, mask)
        for layer in self.layers:
            kept = F.dropout(torch.ones_like(rows[:, :1]), self.dropout, self.training)
            rows = layer(rows * kept, mask)
        return rows[mask]
