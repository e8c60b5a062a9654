"""Corpus readers for `spacy train`. They take any file that `fgner convert` reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from math import ceil
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.training import Example

from ..corpora.docs import to_example
from ..corpora.read import read_records, require_lang
from ..corpora.record import Record
from ..corpora.resize import join
from ..errors import InputError
from .augment import collect_mentions, lower_case, swap_mentions
from .plan import Plan
from .reshape import cut, read_sentences, window_per_sentence

# The most words held for shuffling: about 100 MB.
SHUFFLE_WORDS = 1_500_000


@dataclass
class Corpus:
    """A corpus as it stands or, with `max_words`, a fixed random part of it."""

    path: Path
    max_words: int = 0

    def __call__(self, nlp: Language) -> Iterator[Example]:
        require_lang(self.path, nlp.lang)
        records = self._sample if self.max_words else read_records(self.path, lang=nlp.lang)
        return (to_example(record, nlp) for record in records)

    @cached_property
    def _sample(self) -> list[Record]:
        random, words, total = Random(0), 0, 0
        kept: list[tuple[float, int, Record]] = []
        size = max(self.max_words // 10, 1)
        parts = (part for record in read_records(self.path) for part in cut(record, size, size))
        for index, record in enumerate(parts):
            heappush(kept, (random.random(), index, record))
            words, total = words + len(record.words), total + len(record.words)
            while words > self.max_words and len(kept) > 1:
                words -= len(heappop(kept)[2].words)
        if words < total:
            print(f"Using a fixed random {words:,} of the {total:,} words of {self.path}.")
        return [record for _, _, record in sorted(kept, key=lambda item: item[1])]


@dataclass
class TrainingStream:
    """Shuffled examples for all epochs of a plan, in flat memory.

    example_words: documents are cut to about this length, at other places in each epoch.
    per_sentence: instead, every sentence opens an example, as in Luoma and Pyysalo (2020).
    join: the share of lone sentences that are joined with others, as in running text.
    swap: the share of mentions replaced by another of their type.
    lower: the share of examples put in lower case.
    """

    plan: Plan
    seed: int
    example_words: int
    per_sentence: bool
    join: float
    swap: float
    lower: float

    def __post_init__(self) -> None:
        # A step takes at least one example, so longer ones would overrun the plan.
        self.example_words = max(min(self.example_words, self.plan.batch_words), 1)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        require_lang(self.plan.path, nlp.lang)
        if nlp.config["training"]["max_epochs"] > 0:
            raise InputError(
                "the plan sets the length of this run: use --vars.epochs, not max_epochs"
            )
        random = Random(self.seed)
        # One more than planned, since swaps change the number of words. Steps end the run.
        for _ in range(ceil(self.plan.epochs) + 1):
            for records in self._shuffled_parts(random):
                mentions = collect_mentions(records) if self.swap else {}
                for record in self._joined(records, random):
                    if self.swap:
                        record = swap_mentions(record, mentions, self.swap, random)
                    if random.random() < self.lower:
                        record = lower_case(record)
                    yield to_example(record, nlp)
                # Before the next part is read, so that two are never held.
                records.clear()
                mentions.clear()

    def _shuffled_parts(self, random: Random) -> Iterator[list[Record]]:
        """One epoch, in parts that fit in memory. Each part is a sample of the whole corpus."""
        seed, size, survey = random.random(), self.example_words, self.plan.survey
        words = survey.sentences * size if self.per_sentence else survey.words
        parts = -(-words // SHUFFLE_WORDS)
        for part in range(parts):
            lots = Random(seed)
            records = [
                piece
                for record in read_sentences(self.plan.path)
                for piece in (
                    window_per_sentence(record, size)
                    if self.per_sentence
                    else cut(record, size, lots.randint(1, size))
                )
                if piece.words and lots.randrange(parts) == part
            ]
            random.shuffle(records)
            yield records

    def _joined(self, records: Iterable[Record], random: Random) -> Iterator[Record]:
        waiting: list[Record] = []
        for record in records:
            if len(record.sentence_starts) > 1 or random.random() >= self.join:
                yield record
                continue
            words = sum(len(other.words) for other in [*waiting, record])
            if waiting and (words > self.example_words or record.annotated != waiting[0].annotated):
                yield join(waiting)
                waiting = []
            waiting.append(record)
        if waiting:
            yield join(waiting)


def batch_by_words(examples: Iterable[Example], words: int) -> Iterator[list[Example]]:
    """Batches that hold `words` words on average. No example is dropped, however long."""
    batch: list[Example] = []
    room = 0
    for example in examples:
        if not batch:
            # Carry a little of the last batch's excess, so that the plan's epochs come true.
            room = words + max(room, -words)
        batch.append(example)
        room -= len(example.reference)
        if room <= 0:
            yield batch
            batch = []
    if batch:
        yield batch
