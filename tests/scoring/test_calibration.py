import random

import numpy
import pytest
from sklearn.linear_model import LogisticRegression

from spacy_fgner.scoring.calibration import Calibration, Reliability


def error(outcomes):
    reliability = Reliability()
    reliability.add(outcomes)
    return reliability.error()


def overconfident(seed, count=4000):
    rng = random.Random(seed)
    odds = [rng.uniform(-1, 6) for _ in range(count)]
    return [(1 / (1 + 2.718**-x), rng.random() < 1 / (1 + 2.718 ** (1 - x / 2))) for x in odds]


def test_the_error_of_a_worked_example():
    # One bin claims 0.9 and has 1 of 2; the other claims 0.25 and has 0 of 1.
    assert error([(0.9, True), (0.9, False), (0.25, False)]) == pytest.approx((0.8 + 0.25) / 3)
    assert error([(1.0, True), (0.0, False)]) == 0


def test_the_line_is_that_of_logistic_regression_and_holds_on_new_data():
    outcomes = overconfident(0)
    line = Calibration.fit(outcomes)
    odds = [[numpy.log(raw / (1 - raw))] for raw, _ in outcomes]
    peer = LogisticRegression(C=1e6).fit(odds, [right for _, right in outcomes])
    assert line == pytest.approx((peer.coef_[0, 0], peer.intercept_[0]), abs=0.02)
    fresh = overconfident(1)
    assert error(fresh) > 0.2
    assert error([(line(raw), right) for raw, right in fresh]) < 0.03


@pytest.mark.parametrize(
    "outcomes", [[(1.0, True)], [(0.0, False)] * 3, [(0.9, False), (0.1, True)] * 20]
)
def test_any_outcomes_give_a_rising_line_within_bounds(outcomes):
    line = Calibration.fit(outcomes)
    assert 0 < line(0.0) < line(0.5) < line(1.0) <= 1


def test_a_small_dev_set_without_errors_leaves_doubt_where_the_model_had_it():
    line = Calibration.fit([(0.9995 + n / 100_000, True) for n in range(40)])
    assert line(0.9997) > 0.9
    assert 0.4 < line(0.6) < 0.7
