"""OWL-QN (Andrew and Gao 2007): L-BFGS for a smooth loss plus an L1 penalty.

SciPy has none. The constants are crfsuite's defaults, so that both trainers take like steps.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np

MEMORY = 6
LINE_SEARCH_TRIALS = 20
SUFFICIENT_DECREASE = 1e-4
# Converged: the slope is this small beside the point, or the loss fell by this share in PERIOD.
TOLERANCE = 1e-5
PERIOD = 10

Smooth = Callable[[np.ndarray], tuple[float, np.ndarray]]


def minimize(smooth: Smooth, point: np.ndarray, l1: float) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the point and its loss after each iteration. `smooth` gives a value and a gradient."""

    def measure(at: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = smooth(at)
        return value + l1 * float(np.abs(at).sum(dtype=np.float64)), gradient

    loss, gradient = measure(point)
    losses = [loss]
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
    while len(losses) <= PERIOD or losses[-PERIOD - 1] - loss > TOLERANCE * abs(loss):
        signs = np.sign(point)
        # At 0 the penalty holds a weight in place, unless its gradient is the stronger.
        slope = gradient + np.where(signs, l1 * signs, -gradient.clip(-l1, l1))
        if np.linalg.norm(slope) <= TOLERANCE * max(1.0, float(np.linalg.norm(point))):
            return
        direction = _newton_direction(slope, history)
        if l1:
            direction *= direction * slope < 0
        step = 1.0 if history else 1 / float(np.linalg.norm(direction))
        for _ in range(LINE_SEARCH_TRIALS):
            trial = point + step * direction
            if l1:
                # A weight that would change its sign stops at 0.
                trial *= trial * signs >= 0
            moved = trial - point
            trial_loss, trial_gradient = measure(trial)
            if trial_loss <= loss + SUFFICIENT_DECREASE * float(slope @ moved):
                break
            step /= 2
        else:
            return
        change = trial_gradient - gradient
        if (curvature := float(moved @ change)) > 0:
            history.append((moved, change, curvature))
        point, loss, gradient = trial, trial_loss, trial_gradient
        losses.append(loss)
        yield point, loss


def _newton_direction(
    slope: np.ndarray, history: Sequence[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    """The two-loop recursion of L-BFGS."""
    direction = -slope
    shares = []
    for moved, change, curvature in reversed(history):
        shares.append(float(moved @ direction) / curvature)
        direction -= shares[-1] * change
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / float(change @ change)
    for moved, change, curvature in history:
        direction += (shares.pop() - float(change @ direction) / curvature) * moved
    return direction
