"""A fused AdamW with a rate per group, steered by the optimizer of the config.

thinc's own has no groups, clips each tensor apart, and takes four times as long a step.
"""

from collections.abc import Iterable

import torch
from thinc.api import Optimizer
from torch import Tensor


class GroupedAdamW:
    """Steps in float32. A parameter held in less gets a float32 master copy."""

    def __init__(self, factors: Iterable[tuple[Tensor, float]]) -> None:
        """`factors` pairs each parameter with the multiple of the rate that it gets."""
        self.masters: dict[Tensor, Tensor] = {}
        groups: dict[tuple[float, bool], list[Tensor]] = {}
        for parameter, factor in factors:
            master = parameter.detach().float()
            master.grad = torch.zeros_like(master)
            self.masters[parameter] = master
            # Biases and norms do not decay.
            groups.setdefault((factor, parameter.dim() > 1), []).append(master)
        self.adam = torch.optim.AdamW(
            [{"params": group, "factor": f, "decays": d} for (f, d), group in groups.items()],
            fused=True,
        )

    @torch.no_grad()
    def step(self, settings: Optimizer) -> None:
        gradients = []
        for parameter, master in self.masters.items():
            assert master.grad is not None
            if parameter.grad is None:
                master.grad.zero_()
            else:
                master.grad.copy_(parameter.grad)
                parameter.grad = None
            gradients.append(master.grad)
        norm = torch.nn.utils.get_total_norm(gradients, foreach=True)
        if settings.grad_clip and norm > settings.grad_clip:
            torch._foreach_mul_(gradients, settings.grad_clip / norm)
        for group in self.adam.param_groups:
            group["lr"] = settings.learn_rate * group["factor"]
            group["weight_decay"] = settings.L2 * group["decays"]
            group["betas"], group["eps"] = (settings.b1, settings.b2), settings.eps
        self.adam.step()
        for parameter, master in self.masters.items():
            if parameter.dtype != master.dtype:
                parameter.copy_(master)
