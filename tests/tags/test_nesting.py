import random
from itertools import combinations, pairwise

import pytest
import torch

from spacy_fgner.layers.seq2seq import Seq2SeqHead
from spacy_fgner.tags.entity import Entity
from spacy_fgner.tags.nesting import NestedTagSet, by_depth, entities_to_stacks, stacks_to_entities


def cross(one, other):
    return (
        one.start < other.start < one.end < other.end
        or other.start < one.start < other.end < one.end
    )


def random_entities(rng, length):
    entities = set()
    for _ in range(rng.randint(0, 12)):
        start = rng.randrange(length)
        entity = Entity(start, rng.randint(start + 1, length), rng.choice(["a", "b|c", "d-e"]))
        if not any(cross(entity, other) for other in entities):
            entities.add(entity)
    return entities


def test_the_papers_example():
    entities = [Entity(7, 9, "GPE"), Entity(2, 3, "GPE"), Entity(1, 9, "ORG")]
    stacks = ["|".join(stack) for stack in entities_to_stacks(entities, 9)]
    assert stacks[:4] == ["", "B-ORG", "I-ORG|U-GPE", "I-ORG"]
    assert stacks[7:] == ["I-ORG|B-GPE", "L-ORG|L-GPE"]


@pytest.mark.parametrize("seed", range(10))
def test_entities_that_do_not_cross_survive_as_a_legal_sequence(seed):
    rng = random.Random(seed)
    for _ in range(30):
        length = rng.randint(1, 12)
        entities = random_entities(rng, length)
        stacks = filter(None, entities_to_stacks(entities, length))
        tagset = NestedTagSet.from_stacks(["a", "b|c", "d-e"], stacks)
        # As they are, and with every token split into three words.
        for split in (1, 3):
            scaled = {Entity(split * start, split * end, label) for start, end, label in entities}
            ids, follows = tagset.encode(scaled, split * length), tagset.may_follow()
            assert sorted(tagset.entities(ids)) == sorted(scaled)
            assert tagset.may_start()[ids[0]] and tagset.may_end()[ids[-1]]
            assert all(follows[one][other] for one, other in pairwise(ids))


def test_any_tags_decode_to_entities_within_the_text():
    rng, tags = random.Random(0), [f"{p}-{label}" for p in "BILU" for label in "ab"]
    for _ in range(500):
        stacks = [rng.choices(tags, k=rng.randint(0, 3)) for _ in range(rng.randint(0, 8))]
        assert all(0 <= e.start < e.end <= len(stacks) for e in stacks_to_entities(stacks))


def test_of_two_crossing_entities_the_earlier_is_kept():
    assert by_depth([Entity(2, 5, "b"), Entity(0, 3, "a")]) == [[Entity(0, 3, "a")]]


@torch.no_grad()
def test_an_untrained_seq2seq_head_emits_only_legal_stacks():
    torch.manual_seed(0)
    head = Seq2SeqHead(hidden=8, embedding=4, dropout=0)
    head.build(8, NestedTagSet.from_stacks("ab", [["U-a", "U-b", "U-a"]]))
    vectors, lengths = 5 * torch.randn(200, 8), [1, 2, 50, 147]
    tags, _ = head.decode(vectors, lengths)
    assert tags[:, 2].any()
    for run, own in zip(tags.split(lengths), vectors.split(lengths), strict=True):
        assert torch.equal(run, head.decode(own, [len(own)])[0])
        layers = [(layer, head.tagset.entities(layer)) for layer in run.T.tolist()]
        assert all(head.tagset.encode(found, len(run)) == layer for layer, found in layers)
        found = [entity for _, entities in layers for entity in entities]
        assert not any(cross(*pair) for pair in combinations(found, 2))
