"""Variations of training sentences, which make a small corpus go further."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from ..corpora.record import Record
from ..tags.entity import Entity, outer_first, outermost

Mention = tuple[list[str], list[bool]]


def collect_mentions(records: Iterable[Record]) -> dict[str, list[Mention]]:
    """By type: the words of each mention, and the spaces between them."""
    mentions = defaultdict(list)
    for record in filter(_is_flat, records):
        spaces = record.spaces or [True] * len(record.words)
        for start, end, label in record.entities:
            mentions[label].append((record.words[start:end], spaces[start : end - 1]))
    return mentions


def swap_mentions(
    record: Record, mentions: dict[str, list[Mention]], share: float, random: Random
) -> Record:
    """Replace a share of the mentions by others of the same type."""
    starts = set(record.sentence_starts)
    if not _is_flat(record):
        return record
    old_spaces = record.spaces or [True] * len(record.words)
    words: list[str] = []
    spaces: list[bool] = []
    entities: list[Entity] = []
    sentence_starts: list[int] = []
    done = 0

    def copy_until(end: int) -> None:
        sentence_starts.extend(s - done + len(words) for s in range(done, end) if s in starts)
        words.extend(record.words[done:end])
        spaces.extend(old_spaces[done:end])

    for start, end, label in outer_first(record.entities):
        copy_until(start)
        done, opens = start, len(words)
        if random.random() < share and mentions.get(label):
            new_words, new_spaces = random.choice(mentions[label])
            sentence_starts += [opens] * (start in starts)
            words += new_words
            spaces += [*new_spaces, old_spaces[end - 1]]
        else:
            copy_until(end)
        done = end
        entities.append(Entity(opens, len(words), label))
    copy_until(len(record.words))
    return Record(
        words, record.spaces and spaces, sentence_starts, entities, None, record.annotated
    )


def lower_case(record: Record) -> Record:
    return replace(record, words=[word.lower() for word in record.words])


def _is_flat(record: Record) -> bool:
    return len(outermost(record.entities)) == len(record.entities)
