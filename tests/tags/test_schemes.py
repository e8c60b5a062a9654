import random

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from spacy_fgner.tags.entity import Entity, outer_first
from spacy_fgner.tags.schemes import entities_to_tags, joined_tags_to_entities, tags_to_entities

LABELS = ["PER", "art-music", "Medication/Vaccine"]


def random_entities(rng, length, gap=0):
    entities, start = [], rng.randrange(3)
    while (end := start + rng.randint(1, 4)) <= length:
        entities.append(Entity(start, end, rng.choice(LABELS)))
        start = end + gap + rng.randrange(3)
    return entities


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "BILOU", "BIOES", "IO"])
def test_entities_survive_every_scheme(scheme):
    rng = random.Random(0)
    for _ in range(300):
        length = rng.randrange(20)
        # IO cannot part two entities of one type that touch.
        entities = random_entities(rng, length, gap=scheme == "IO")
        assert tags_to_entities(entities_to_tags(entities, length, scheme)) == entities


def test_iob1_has_b_only_between_entities_of_one_type():
    entities = [Entity(0, 1, "LOC"), Entity(1, 3, "LOC"), Entity(3, 4, "PER")]
    assert entities_to_tags(entities, 5, "IOB1") == ["I-LOC", "B-LOC", "I-LOC", "I-PER", "O"]


def test_broken_sequences_are_read_as_seqeval_reads_them():
    rng = random.Random(0)
    tags = ["O", *(f"{position}-{label}" for position in "BIES" for label in LABELS[:2])]
    for _ in range(500):
        sequence = rng.choices(tags, k=rng.randrange(1, 10))
        expected = [Entity(start, last + 1, label) for label, start, last in get_entities(sequence)]
        assert tags_to_entities(sequence) == expected
        joined = joined_tags_to_entities([[tag] for tag in sequence])
        assert [entity for entity, _, _ in joined] == expected


@pytest.mark.parametrize("scheme", ["IOB2", "BILOU"])
def test_joined_tags_hold_nested_and_crossing_entities(scheme):
    rng = random.Random(0)
    for _ in range(300):
        layers = [[e._replace(label=label) for e in random_entities(rng, 12)] for label in LABELS]
        entities = outer_first(entity for layer in layers for entity in layer)
        tags = [[] for _ in range(12)]
        for entity in entities:
            for word in range(entity.start, entity.end):
                tags[word].append(entities_to_tags([entity], 12, scheme)[word])
        assert {entity for entity, _, _ in joined_tags_to_entities(tags)} == set(entities)
