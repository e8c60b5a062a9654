"""Tags as files spell them, the scheme that they turn out to follow, and what breaks it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ...errors import InputError
from ...tags.entity import Entity
from ...tags.schemes import OUTSIDE, joined_tags_to_entities, tags_to_entities
from ..summary import Summary

# The type of entities that are tagged with a bare B and I.
UNTYPED = "ENTITY"
_PREFIXED = re.compile(
    r"(?P<position>[BIESLUMbieslum](?=[-_])|[BIESLUMbi]$)(?:[-_](?P<label>\S.*))?"
)
_SUFFIXED = re.compile(r"(?P<label>\S+)[-_](?P<position>[BIESLUM])")
_PLAIN = re.compile(r"(?P<label>[^\W\d_].*)(?P<position>)")
_STYLES = (_PREFIXED, _SUFFIXED, _PLAIN)


def is_tag(text: str) -> bool:
    """Whether `text` is `O` or has a position, as `B-LOC` has."""
    return all(part in ("O", "o") or _PREFIXED.fullmatch(part) for part in text.split("|"))


class Tags(dict[str, str | None]):
    """Reads the tags of one file. As a mapping, it gives a tag's usual spelling, or None."""

    def __init__(self, sample: Collection[str], names: Sequence[str] = ()) -> None:
        """`sample` shows whether tags read `B-LOC`, `LOC-B` or `LOC`; `names` explains numbers."""
        self._names = {str(number): name for number, name in enumerate(names)}
        inside = [tag for tag in names or sample if tag not in ("O", "o")]
        self._style = _PREFIXED
        for style in _STYLES:
            if 2 * sum(bool(style.fullmatch(tag)) for tag in inside) >= len(inside):
                self._style = style
                break
        self.plain = self._style is _PLAIN
        self._joined = False
        self._seen: Counter[str] = Counter()

    def __missing__(self, text: str) -> str | None:
        parts = [self._spelled(part.strip()) for part in self._names.get(text, text).split("|")]
        self[text] = tag = None if None in parts else "|".join(map(str, parts))
        self._joined |= tag is not None and len(parts) > 1
        return tag

    def _spelled(self, text: str) -> str | None:
        if text in ("O", "o"):
            return OUTSIDE
        match = self._style.fullmatch(text)
        if match is None or self.plain and _PREFIXED.fullmatch(text):
            return None
        position = (match["position"] or "I").upper().replace("M", "I")
        return f"{position}-{match['label'] or UNTYPED}"

    def refusal(self, text: str) -> str:
        if text.lstrip("-").isdigit():
            return f"the tag {text} is a number without a name; list them all with --tag-names"
        return f"{text!r:.60} is not a tag" if text else "a token has no tag"

    def entities(self, written: Sequence[str]) -> list[Entity]:
        """The entities of one sentence."""
        tags: list = list(map(self.__getitem__, written))
        if None in tags:
            raise InputError(self.refusal(written[tags.index(None)]))
        if self._joined:
            found = joined_tags_to_entities([tag.split("|") for tag in tags])
        else:
            found = [(e, tags[e.start], tags[e.end - 1]) for e in tags_to_entities(tags)]
        seen, last_end, last_label = self._seen, -1, ""
        for (start, end, label), first, last in found:
            # IOB1 has B only where an entity touches one of its type.
            touches = start == last_end and label == last_label
            seen[first[0] + last[0] + "+" * touches] += 1
            last_end, last_label = end, label
        return [entity for entity, _, _ in found]

    def report(self, summary: Summary) -> None:
        """Name the scheme, and count the entities that break it."""

        def count(pattern: str) -> int:
            return sum(number for shape, number in self._seen.items() if re.match(pattern, shape))

        if not self._seen:
            return
        if count(".[ESLU]"):
            scheme = "BILOU" if count(".[LU]") else "BIOES"
            summary.repairs["entities without a closing tag, read as conlleval does"] += count(
                ".[BI]"
            )
        elif not count("B"):
            scheme = "IO"
        else:
            # Real IOB1 files have a few needless Bs.
            scheme = "IOB1" if count("I") > 10 * count("B.$") else "IOB2"
        if scheme not in ("IO", "IOB1"):
            summary.repairs["entities that open with I-, read as conlleval does"] += count("[IEL]")
        summary.forms.add(scheme)
