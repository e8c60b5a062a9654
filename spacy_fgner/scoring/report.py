"""Everything that `fgner evaluate` and `fgner score` say, gathered in one pass in flat memory."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from statistics import harmonic_mean
from typing import Any, NamedTuple

from ..tags.entity import Entity
from .bootstrap import Bootstrap, interval, paired_test
from .calibration import Reliability
from .metrics import Tally
from .mistakes import KINDS, Mistake, find_mistakes
from .overlap import inner
from .pair import Pair

EXCERPTS_PER_KIND = 200
CONTEXT_CHARACTERS = 200
NO_TYPE = ""
_SENTENCE_BREAK = re.compile(r"\n\s*\n")


class Excerpt(NamedTuple):
    """A mistake in its sentence. All offsets count from the start of `sentence.text`."""

    document: int
    sentence: Pair
    mistake: Mistake


class Report:
    """The scores of one system. `confusion` counts (gold type, predicted type) on one stretch."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self.documents = 0
        self.tally = Tally()
        self.mistakes: Counter[str] = Counter()
        self.confusion: Counter[tuple[str, str]] = Counter()
        self.excerpts: dict[str, list[Excerpt]] = {kind: [] for kind in KINDS}
        self.words_per_second: float | None = None
        self._boundaries = Tally()
        self._inner: Counter[str] = Counter()
        self._bootstrap = Bootstrap()
        self._reliability = Reliability()
        for pair in pairs:
            self._add(pair)

    def scores(self, baseline: "Report | None" = None) -> dict[str, Any]:
        """All figures, from 0 to 1. `baseline` is another system's report on the same documents."""
        scores = self.tally.scores()
        for label, row in scores["ents_per_type"].items():
            row.update(gold=self.tally.gold[label], predicted=self.tally.predicted[label])
        resampled = self._bootstrap.resampled()
        scores |= {f"boundary_{name}": value for name, value in self._boundaries.micro().items()}
        scores |= self._inner_scores()
        scores |= {
            "intervals": {name: interval(values) for name, values in resampled.items()},
            "errors": {kind: self.mistakes[kind] for kind in KINDS},
            "documents": self.documents,
            "gold": self.tally.gold.total(),
            "predicted": self.tally.predicted.total(),
            "correct": self.tally.correct.total(),
        }
        if self._reliability.count:
            scores["calibration_error"] = self._reliability.error()
        if self.words_per_second is not None:
            scores["speed"] = self.words_per_second
        if baseline is not None:
            other, other_resampled = baseline.tally.scores(), baseline._bootstrap.resampled()
            scores["against"] = {
                name: {"baseline": other[name], "gain": scores[name] - other[name]}
                for name in ("ents_f", "ents_macro_f")
            }
            for name, values in resampled.items():
                scores["against"][name] |= paired_test(values - other_resampled[name])
        return scores

    def _add(self, pair: Pair) -> None:
        self.documents += 1
        self.tally.add(pair.gold, pair.predicted)
        self._boundaries.add(_untyped(pair.gold), _untyped(pair.predicted))
        self._bootstrap.add(pair)
        self._reliability.add(pair.outcomes())
        inner_gold, inner_predicted = inner(pair.gold), inner(pair.predicted)
        self._inner.update(
            gold=len(inner_gold),
            found=len(inner_gold & pair.predicted),
            predicted=len(inner_predicted),
            right=len(inner_predicted & pair.gold),
        )
        self.confusion.update((e.label, e.label) for e in pair.gold & pair.predicted)
        for mistake in find_mistakes(pair):
            kind = mistake.kind
            self.mistakes[kind] += 1
            gold, predicted = (entity.label if entity else NO_TYPE for entity in mistake)
            if kind == "wrong_boundary":
                self.confusion.update([(gold, NO_TYPE), (NO_TYPE, predicted)])
            else:
                self.confusion[gold, predicted] += 1
            if len(self.excerpts[kind]) < EXCERPTS_PER_KIND:
                self.excerpts[kind].append(_excerpt(self.documents, pair, mistake))

    def _inner_scores(self) -> dict[str, float]:
        """An inner entity is found whether or not the one around it is."""
        counts = self._inner
        if not counts["gold"]:
            return {}
        p, r = counts["right"] / max(counts["predicted"], 1), counts["found"] / counts["gold"]
        return {"inner_p": p, "inner_r": r, "inner_f": float(harmonic_mean([p, r]))}


def _untyped(entities: Set[Entity]) -> set[Entity]:
    return {Entity(start, end, NO_TYPE) for start, end, _ in entities}


def _excerpt(document: int, pair: Pair, mistake: Mistake) -> Excerpt:
    first, last = mistake.extent
    before = pair.text[max(first - CONTEXT_CHARACTERS, 0) : first]
    after = pair.text[last : last + CONTEXT_CHARACTERS]
    start = first - len(_SENTENCE_BREAK.split(before)[-1])
    end = last + len(_SENTENCE_BREAK.split(after)[0])

    def moved(entity: Entity) -> Entity:
        return Entity(entity.start - start, entity.end - start, entity.label)

    def within(entities: Set[Entity]) -> list[Entity]:
        return [moved(entity) for entity in entities if start <= entity.start and entity.end <= end]

    sentence = Pair.of(pair.text[start:end], within(pair.gold), within(pair.predicted))
    return Excerpt(document, sentence, Mistake(*(entity and moved(entity) for entity in mistake)))
