import random
from collections import Counter
from itertools import combinations

import pytest

from spacy_fgner.components.ballots import elect
from spacy_fgner.tags.entity import Entity, outermost

PER, LOC, ORG = (Entity(0, 5, label) for label in ("PER", "LOC", "ORG"))
LONG, INSIDE = Entity(0, 9, "PER"), Entity(2, 4, "LOC")


@pytest.mark.parametrize(
    ("ballots", "winners"),
    [
        ([{PER: 0.3}, {PER: 0.3}, {LOC: 1.0}], {PER: 0.2}),
        ([{PER: 0.6}, {LOC: 0.9}, {ORG: 0.7}], {LOC: 0.3}),
        ([{PER: 0.6}, {LONG: 0.9}, {}], {LONG: 0.3}),
        ([{PER: 1.0}, {}, {}], {}),
        ([{PER: 0.8}, {}], {PER: 0.4}),
        ([{PER: 0.4}, {}], {}),
        ([{PER: 0.5}, {LOC: 0.5}], {PER: 0.25}),
        ([{LOC: 0.5}, {PER: 0.5}], {LOC: 0.25}),
        ([{PER: 0.9, INSIDE: 0.9}, {PER: 0.9}, {PER: 0.9}], {PER: 0.9}),
        ([{PER: 0.9, INSIDE: 0.9}, {PER: 0.9}, {INSIDE: 0.6}], {PER: 0.6, INSIDE: 0.5}),
    ],
)
def test_majority_then_confidence(ballots, winners):
    assert elect(ballots, 0.5) == pytest.approx(winners)


@pytest.mark.parametrize("flat", [True, False])
def test_majorities_always_win_and_only_what_a_member_nested_is_nested(flat):
    rng = random.Random(0)

    def ballot():
        starts = rng.choices(range(5), k=rng.randrange(6))
        found = [Entity(start, start + rng.randint(1, 2), rng.choice("AB")) for start in starts]
        return {entity: rng.random() for entity in (outermost(found) if flat else found)}

    for _ in range(500):
        ballots = [ballot() for _ in range(rng.randint(2, 5))]
        winners = elect(ballots, 0.5)
        votes = Counter(entity for one in ballots for entity in one)
        assert {e for e in votes if 2 * votes[e] > len(ballots)} <= set(winners) <= set(votes)
        for a, b in combinations(winners, 2):
            assert a.end <= b.start or b.end <= a.start or any({a, b} <= set(o) for o in ballots)
        assert all(0 <= confidence <= 1 for confidence in winners.values())
        assert elect(ballots[::-1], 0.5) == winners
