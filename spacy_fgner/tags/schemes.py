"""Entities to tags and back, in every scheme."""

from collections.abc import Iterable, Sequence

from .entity import Entity

OUTSIDE = "O"
# The prefixes of an entity's first, middle and last word, and of a one-word entity.
PREFIXES = {"IOB1": "IIII", "IOB2": "BIIB", "BILOU": "BILU", "BIOES": "BIES", "IO": "IIII"}


def split_tag(tag: str) -> tuple[str, str]:
    """`B-album` gives ("B", "album"), and `O` gives ("O", "")."""
    position, _, label = tag.partition("-")
    return position, label


def entities_to_tags(entities: Iterable[Entity], length: int, scheme: str) -> list[str]:
    """Tags for entities that do not overlap."""
    first, middle, last, single = tuple(PREFIXES[scheme])
    tags, entities = [OUTSIDE] * length, list(entities)
    for start, end, label in entities:
        tags[start:end] = [f"{middle}-{label}"] * (end - start)
        tags[end - 1] = f"{last}-{label}"
        tags[start] = f"{single if end - start == 1 else first}-{label}"
    if scheme == "IOB1":
        for start, _, label in entities:
            if start and split_tag(tags[start - 1])[1] == label:
                tags[start] = f"B-{label}"
    return tags


def tags_to_entities(tags: Sequence[str]) -> list[Entity]:
    """Read tags of any scheme as conlleval does: a tag that cannot go on opens an entity."""
    entities = []
    start, current = 0, None
    for index, tag in enumerate(tags):
        if tag == OUTSIDE and current is None:
            continue
        position, label = split_tag(tag)
        if current is not None and (position not in "ILE" or label != current):
            entities.append(Entity(start, index, current))
            current = None
        if current is None and tag != OUTSIDE:
            start, current = index, label
        if position in "LEUS":
            entities.append(Entity(start, index + 1, label))
            current = None
    if current is not None:
        entities.append(Entity(start, len(tags), current))
    return entities


def joined_tags_to_entities(tags: Sequence[Sequence[str]]) -> list[tuple[Entity, str, str]]:
    """Read several tags a word, as `I-ORG|B-LOC` has. Each entity has its first and last tag."""
    found: list[tuple[Entity, str, str]] = []
    # For each place in the last word's tags, the entity that may go on from there.
    running: dict[int, int] = {}
    for index, parts in enumerate(tags):
        before, running = running, {}
        for place, tag in enumerate(parts):
            if tag == OUTSIDE:
                continue
            position, label = split_tag(tag)
            same = [at for at, number in before.items() if found[number][0].label == label]
            if same and position in "ILE":
                number = before.pop(place if place in same else same[0])
                entity, first, _ = found[number]
                found[number] = (entity._replace(end=index + 1), first, tag)
            else:
                number = len(found)
                found.append((Entity(index, index + 1, label), tag, tag))
            if position in "BI":
                running[place] = number
    return found
