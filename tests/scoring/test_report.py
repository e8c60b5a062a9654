import random
from html.parser import HTMLParser

import numpy
import pytest
from seqeval.metrics import classification_report

from spacy_fgner.scoring.markup import captioned
from spacy_fgner.scoring.mistakes import find_mistakes
from spacy_fgner.scoring.overlap import inner
from spacy_fgner.scoring.page import render_page
from spacy_fgner.scoring.pair import Pair
from spacy_fgner.scoring.report import NO_TYPE, Report
from spacy_fgner.tags.entity import Entity
from spacy_fgner.tags.schemes import tags_to_entities

TEXT = "abcdefghijklmnopqrst"


def pair(gold, predicted, text=TEXT):
    return Pair.of(text, map(Entity._make, gold), map(Entity._make, predicted))


def random_entities(rng):
    stretches = (sorted(rng.sample(range(9), 2)) for _ in range(rng.randrange(6)))
    return {Entity(start, end, rng.choice("AB")) for start, end in stretches}


@pytest.mark.parametrize("positions", ["BI", "BIES"])
@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_seqeval(seed, positions):
    rng = random.Random(seed)

    def tag(types):
        return rng.choice(["O", f"{rng.choice(positions)}-{rng.choice(types)}"])

    gold = [[tag("XYG") for _ in range(rng.randint(1, 12))] for _ in range(40)]
    # G is never predicted, and P is only predicted.
    predicted = [[tag("XYP") if "G" in t or rng.random() < 0.3 else t for t in s] for s in gold]
    entities = (map(tags_to_entities, side) for side in (gold, predicted))
    ours = Report(map(pair, *entities)).scores()
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0)
    rows = {**ours["ents_per_type"], "micro avg": {key: ours[f"ents_{key}"] for key in "prf"}}
    assert set(rows) == set(theirs) - {"macro avg", "weighted avg"}
    for name, row in rows.items():
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score")]
        assert [row[key] for key in "prf"] == pytest.approx(expected)
    assert ours["ents_macro_f"] == pytest.approx(theirs["macro avg"]["f1-score"])


def test_each_kind_of_error_and_boundary_only_scores():
    gold = [(0, 2, "A"), (3, 5, "A"), (6, 9, "A"), (10, 12, "A")]
    predicted = [(0, 2, "A"), (3, 5, "B"), (7, 9, "A"), (14, 15, "A"), (16, 17, "B")]
    scores = Report([pair(gold, predicted)]).scores()
    assert scores["errors"] == {"missed": 1, "spurious": 2, "wrong_type": 1, "wrong_boundary": 1}
    assert (scores["boundary_p"], scores["boundary_r"]) == (2 / 5, 2 / 4)
    assert "inner_f" not in scores


def test_an_inner_entity_is_found_even_if_the_outer_is_not():
    gold = [(0, 9, "A"), (0, 2, "B"), (5, 9, "B")]
    predicted = [(0, 2, "B"), (4, 9, "A"), (5, 9, "B"), (4, 5, "B"), (6, 7, "B")]
    scores = Report([pair(gold, predicted)]).scores()
    assert (scores["inner_p"], scores["inner_r"], scores["inner_f"]) == (1 / 3, 1, 0.5)


def test_breakdown_accounts_for_every_entity():
    rng = random.Random(0)
    pairs = [pair(random_entities(rng), random_entities(rng)) for _ in range(300)]
    for one in pairs:
        mistakes = find_mistakes(one)
        assert sorted(m.gold for m in mistakes if m.gold) == sorted(one.gold - one.predicted)
        wrong = sorted(m.predicted for m in mistakes if m.predicted)
        assert wrong == sorted(one.predicted - one.gold)
        stretch = {entity: set(range(entity.start, entity.end)) for entity in one.gold}
        assert inner(one.gold) == {e for e in stretch for o in stretch if stretch[e] < stretch[o]}
    report = Report(pairs)
    for label in "AB":
        others = ["A", "B", NO_TYPE]
        assert sum(report.confusion[label, o] for o in others) == report.tally.gold[label]
        assert sum(report.confusion[o, label] for o in others) == report.tally.predicted[label]


def system(right):
    """One gold entity and one prediction a document, so that F1 is the share of `right`."""
    return Report(pair([(0, 2, "A")], [(0, 2 if hit else 3, "A")]) for hit in right)


def test_interval_is_that_of_a_proportion():
    margin = 1.96 * (0.7 * 0.3 / 500) ** 0.5
    intervals = system([True] * 350 + [False] * 150).scores()["intervals"]
    for name in ("ents_f", "ents_macro_f"):
        assert intervals[name] == pytest.approx([0.7 - margin, 0.7 + margin], abs=0.005)
    assert system([True, False]).scores()["intervals"] == {}


def test_paired_test_sees_a_steady_gain_that_separate_intervals_hide():
    right = numpy.arange(500) % 2 == 0
    baseline, better = system(right), system(right | (numpy.arange(500) < 30))
    scores = better.scores(baseline)
    assert scores["intervals"]["ents_f"][0] < baseline.scores()["intervals"]["ents_f"][1]
    test = scores["against"]["ents_f"]
    margin = 1.96 * (0.03 * 0.97 / 500) ** 0.5
    assert test["gain"] == pytest.approx(0.03) and test["p_value"] < 0.01
    assert test["interval"] == pytest.approx([0.03 - margin, 0.03 + margin], abs=0.003)
    assert system(~right).scores(baseline)["against"]["ents_macro_f"]["p_value"] > 0.5
    assert baseline.scores(baseline)["against"]["ents_f"]["p_value"] == 1


class Marks(HTMLParser):
    """Each character with the labels of the marks around it."""

    def __init__(self, html):
        super().__init__()
        self.around, self.characters, self.tags = [], [], set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "mark":
            self.around.append(dict(attrs)["data-label"])

    def handle_endtag(self, tag):
        if tag == "mark":
            self.around.pop()

    def handle_data(self, data):
        self.characters += [(character, sorted(self.around)) for character in data]


def test_nested_and_crossing_entities_are_marked_over_exactly_their_text():
    rng, text = random.Random(1), "a<b>&amp;\"c'"
    for _ in range(200):
        entities = random_entities(rng)
        assert Marks(captioned("", text, entities)).characters == [
            (character, sorted(label for start, end, label in entities if start <= at < end))
            for at, character in enumerate(text)
        ]


def test_page_shows_the_sentence_of_an_error_and_keeps_text_as_text():
    text = "Elsewhere.\n\n<script>Ada</script>\n\nElsewhere."
    report = Report([pair([(20, 23, '"><img>')], [], text)])
    page = Marks(render_page("<iframe>", report, report.scores()))
    shown = "".join(character for character, _ in page.characters)
    assert "<script>Ada</script>" in shown and "Elsewhere" not in shown
    assert "".join(character for character, around in page.characters if around) == "Ada"
    assert page.tags.isdisjoint({"script", "img", "iframe"})
