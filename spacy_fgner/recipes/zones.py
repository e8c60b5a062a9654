"""Running a pipeline over any number of documents in flat memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from spacy.language import Language

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_DOCUMENTS = 2000
BATCH_CHARACTERS = 300_000


def in_zones(
    nlp: Language,
    items: Iterable[Item],
    work: Callable[[list[Item]], list[Result]],
    characters: Callable[[Item], int],
) -> Iterator[Result]:
    """Call `work` on batches, each in a memory zone, so that the vocabulary forgets its words.

    No Doc may outlive its zone: `work` returns plain data.
    """
    for batch in _batches(items, characters):
        with nlp.memory_zone():
            results = work(batch)
        yield from results


def _batches(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    room = BATCH_CHARACTERS
    for item in items:
        batch.append(item)
        room -= characters(item)
        if room <= 0 or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, room = [], BATCH_CHARACTERS
    if batch:
        yield batch
