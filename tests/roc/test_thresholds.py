import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog

from tcmlib.roc import UnreachablePresetWarning, find_thresholds, roc_hull
from tests.roc.samples import gaussian, metric_from_counts, scored_rows

PRESETS = st.sampled_from([0.5, 0.6, 2 / 3, 0.75, 0.8, 0.9, 1.0]) | st.floats(0.3, 1)
# The hull has corners after 2, 6 and 10 rows, and passes through (0.2, 0.8).
Y = np.array([1, 1, 0, 1, 1, 0, 0, 1, 0, 0])
SCORES = np.arange(10.0, 0, -1)


@settings(max_examples=300)
@given(
    scored_rows(),
    PRESETS,
    PRESETS,
    st.sampled_from(["precision", "f_measure", "m_estimate"]),
    st.sampled_from([0.25, 1.0, 3.0]),
)
def test_expected_counts_on_the_hulls_rows_give_the_preset(rows, negative, positive, metric, cost):
    y, scores = rows
    presets = {0: negative, 1: positive}
    rule = find_thresholds(roc_hull(y, scores), presets, metric=metric, cost_ratio=cost, warn=False)
    chances = rule.prediction_chances(scores)
    assert_allclose(chances.mean(axis=0), rule.shares, atol=1e-9)
    assert (chances.sum(axis=1) <= 1 + 1e-9).all()
    assert not chances[:, ~rule.reachable].any()
    if rule.case != 3:
        assert_allclose(chances.sum(axis=1), 1)
    for k in np.flatnonzero(rule.shares > 1e-9):
        value = metric_from_counts(metric, chances[:, k], y == k, np.where(y, 1, cost), 1, 2)
        assert value == pytest.approx(rule.achieved[k])
        assert value >= presets[k] - 1e-9
        if rule.case == 3 and rule.shares[k] < 1:
            assert value == pytest.approx(presets[k], abs=1e-9)


@given(scored_rows(), PRESETS)
def test_no_mixture_of_thresholds_classifies_more(rows, preset):
    y, scores = rows
    rule = find_thresholds(roc_hull(y, scores), preset, warn=False)
    most = 0
    for k, oriented in enumerate([-scores, scores]):
        accepted = oriented >= np.unique(oriented)[:, None]
        sizes, right = accepted.sum(axis=1), accepted[:, y == k].sum(axis=1)
        most -= linprog(-sizes, [preset * sizes - right, np.ones(len(sizes))], [0, 1]).fun
    assert rule.shares.sum() == pytest.approx(min(most / len(y), 1), abs=1e-6)


@given(scored_rows(), PRESETS)
def test_draws_follow_the_chances(rows, preset):
    y, scores = rows
    rule = find_thresholds(roc_hull(y, scores), preset, warn=False)
    new = np.r_[-np.inf, np.arange(-7, 15, 0.5), np.inf]
    taus = np.linspace(0, 1, 201)
    sets = rule.predict_set(np.repeat(new, len(taus)), tau=np.tile(taus, len(new)))
    assert sets.any(axis=1).all()
    assert rule.case == 3 or not sets.all(axis=1).any()
    alone = (sets & ~sets.all(axis=1, keepdims=True)).reshape(len(new), -1, 2)
    assert_allclose(alone.mean(axis=1), rule.prediction_chances(new), atol=0.006)


@pytest.mark.parametrize(("preset", "case"), [(0.7, 2), (0.8, 1), (0.9, 3)])
def test_the_three_cases(preset, case):
    rule = find_thresholds(roc_hull(Y, SCORES), preset)
    assert rule.case == case
    assert_array_equal(rule.thresholds, [2, 9] if case == 3 else [5.5, 5.5])


def test_case_2_takes_the_cheapest_point_that_meets_both_presets():
    hull = roc_hull(Y, SCORES)
    assert_allclose(find_thresholds(hull, 0.3, cost_ratio=3).points, [[0, 0.4]] * 2)
    held_back = find_thresholds(hull, {0: 0.6, 1: 0.9})
    assert held_back.case == 2
    assert held_back.achieved[1] == pytest.approx(0.9)


def test_a_class_ratio_acts_like_repeating_the_negative_rows():
    y, scores = gaussian(300)
    copies = np.where(y == 0, 4, 1)
    shifted = roc_hull(np.repeat(y, copies), np.repeat(scores, copies))
    rule = find_thresholds(roc_hull(y, scores), 0.95, class_ratio=4 * (y == 0).sum() / y.sum())
    assert_allclose(rule.points, find_thresholds(shifted, 0.95).points)


def test_an_unreachable_preset_warns_with_the_best_value_and_is_never_predicted():
    hull = roc_hull([1, 1, 1, 0, 0, 0, 1], [7, 6, 5, 4, 3, 2, 1])
    with pytest.warns(UnreachablePresetWarning, match="Class 0 .* best reachable value is 0.75"):
        rule = find_thresholds(hull, 0.95)
    assert_array_equal(rule.reachable, [False, True])
    assert rule.predict_or_abstain([-np.inf, 3, 9], tau=0.5).tolist() == [None, None, 1]
    assert rule.predict([-np.inf, 3, 9], tau=0.5).tolist() == [0, 0, 1]


def test_f_measures_that_need_the_same_rows_are_not_both_promised():
    with pytest.warns(UnreachablePresetWarning, match="while the other class does"):
        rule = find_thresholds(roc_hull([0, 1] * 5, np.zeros(10)), 0.6, metric="f_measure")
    assert rule.reachable.sum() == 1


@pytest.mark.parametrize("metric", ["precision", "f_measure", "m_estimate"])
def test_each_of_several_classes_gets_its_own_preset(metric):
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=2000)
    scores = rng.normal(size=(2000, 4)) + 2 * np.eye(4)[y]
    presets = dict(enumerate([0.7] * 4 if metric == "f_measure" else [0.9, 0.92, 0.95, 0.6]))
    rule = find_thresholds(roc_hull(y, scores), presets, metric=metric)
    chances = rule.prediction_chances(scores)
    assert not chances[scores < scores.max(axis=1, keepdims=True)].any()
    for k, preset in presets.items():
        value = metric_from_counts(metric, chances[:, k], y == k, np.ones(2000), 1, 2)
        assert value > preset if preset < 0.8 else value == pytest.approx(preset)
    assert rule.case == (2 if metric == "f_measure" else 3)


def test_a_class_that_is_nobodys_favourite_is_unreachable():
    with pytest.warns(UnreachablePresetWarning, match="Class 2"):
        rule = find_thresholds(roc_hull([0, 1, 2], [[1, 0, 0], [0, 2, 0], [0, 1, 0]]))
    assert rule.predict_set([[0, 0, 9]]).all()


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ({"preset": 95}, "0.95 for 95%"),
        ({"preset": np.nan}, "preset must be"),
        ({"preset": [0.9, 0.9]}, "preset must be"),
        ({"preset": {1: 0.9}}, r"each of \[0, 1\]"),
        ({"metric": "recall"}, "f_measure"),
        ({"cost_ratio": 0}, "cost_ratio"),
        ({"class_ratio": np.inf}, "class_ratio"),
        ({"delta": 10}, "delta must be"),
        ({"delta": 0.1, "metric": "f_measure"}, "certifies precision"),
        ({"delta": 0.1, "class_ratio": 2}, "certifies precision"),
        ({"delta": 0.1, "preset": 1}, "preset of 1"),
    ],
)
def test_bad_targets_name_their_cause(target, cause):
    with pytest.raises(ValueError, match=cause):
        find_thresholds(roc_hull(Y, SCORES), **target)


def test_costs_and_curves_need_two_classes():
    hull = roc_hull([0, 1, 2], np.eye(3))
    with pytest.raises(ValueError, match="compare two classes"):
        find_thresholds(hull, cost_ratio=2)
    with pytest.raises(ValueError, match="two classes"):
        _ = hull.curve


@pytest.mark.parametrize("tau", [-0.1, np.nan, [0.5, 0.5]])
def test_bad_tau(tau):
    with pytest.raises(ValueError, match="tau"):
        find_thresholds(roc_hull(Y, SCORES)).predict_set([1, 2, 3], tau=tau)
