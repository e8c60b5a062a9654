"""The count of a vote over whole entities."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum

from ..scoring.overlap import overlapping
from ..tags.entity import Entity

# What one member found, with its confidences.
Ballot = Mapping[Entity, float]


def elect(ballots: Sequence[Ballot], default_confidence: float) -> dict[Entity, float]:
    """The winners, each with the mean of the confidences that all members gave it.

    Entities that overlap are rivals, unless some member found both. A member that found neither
    an entity nor a rival of it votes for "nothing here", with `default_confidence`.
    """
    voters: dict[Entity, set[int]] = defaultdict(set)
    for member, ballot in enumerate(ballots):
        for entity in ballot:
            voters[entity].add(member)
    rivals: dict[Entity, set[Entity]] = defaultdict(set)
    for one, other in overlapping(voters):
        if voters[one].isdisjoint(voters[other]):
            rivals[one].add(other)
            rivals[other].add(one)
    support = {
        entity: (len(members), fsum(ballots[member][entity] for member in members))
        for entity, members in voters.items()
    }
    winners: dict[Entity, float] = {}
    # A full tie goes to the member that was named first.
    for entity in sorted(voters, key=lambda e: (support[e], -min(voters[e])), reverse=True):
        silent = len(ballots) - len(voters[entity].union(*(voters[r] for r in rivals[entity])))
        beats_nothing = support[entity] >= (silent, silent * default_confidence)
        if beats_nothing and not any(rival in winners for rival in rivals[entity]):
            winners[entity] = support[entity][1] / len(ballots)
    return winners
