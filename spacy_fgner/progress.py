"""A count on standard error for work that turns out to be long."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

QUIET_SECONDS = 5.0


def counted(items: Iterable[Item], work: str, unit: str = "documents") -> Iterable[Item]:
    # A terminal overwrites the count, but a log file keeps each one.
    every = 1 if sys.stderr.isatty() else 6 * QUIET_SECONDS
    return tqdm(items, work, unit=f" {unit}", delay=QUIET_SECONDS, mininterval=every, leave=False)
