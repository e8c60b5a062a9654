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
    batch_documents: int = BATCH_DOCUMENTS,
) -> Iterator[Result]:
    """Call `work` on batches, each in a memory zone, so that the vocabulary forgets its words.

    No Doc may outlive its zone: `work` returns plain data.
    """
    for batch in _batches(items, characters, batch_documents):
        with nlp.memory_zone():
            results = work(batch)
        yield from results


def _batches(
    items: Iterable[Item], characters: Callable[[Item], int], documents: int
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    room = BATCH_CHARACTERS
    for item in items:
        batch.append(item)
        room -= characters(item)
        if room <= 0 or len(batch) == documents:
            yield batch
            batch, room = [], BATCH_CHARACTERS
    if batch:
        yield batch
