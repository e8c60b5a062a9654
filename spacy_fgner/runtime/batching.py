"""Batches of a stream, which keep memory flat whether its items are many or large."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def in_batches(
    items: Iterable[Item], size: Callable[[Item], int], *, most_items: int, full_size: int
) -> Iterator[list[Item]]:
    """A batch ends with the item that brings it to either limit."""
    batch: list[Item] = []
    room = full_size
    for item in items:
        batch.append(item)
        room -= size(item)
        if room <= 0 or len(batch) >= most_items:
            yield batch
            batch, room = [], full_size
    if batch:
        yield batch
