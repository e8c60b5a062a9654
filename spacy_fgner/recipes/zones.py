"""Running a pipeline over any number of documents in flat memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from spacy.language import Language

from ..runtime.batching import in_batches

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
    for batch in batches_of(items, characters):
        with nlp.memory_zone():
            results = work(batch)
        yield from results


def batches_of(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    return in_batches(items, characters, most_items=BATCH_DOCUMENTS, full_size=BATCH_CHARACTERS)
