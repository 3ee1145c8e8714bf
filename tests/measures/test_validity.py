"""Hold out each row of any bag in turn: its true label's p-value at τ = 0.5 averages 0.5."""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import StandardScaler

from tcmlib import TCMClassifier
from tcmlib.datasets import load_dataset
from tcmlib.measures import EstimatorMeasure, KNNMeasure, PerceptronMeasure, TransformedMeasure
from tests.bags import (
    BUILT_IN,
    VARIANTS,
    assert_equals_definition,
    bags,
    each,
    held_out_p_values,
    make_bag,
)

HALF = pytest.approx(0.5, abs=1e-12)

WRAPPED = {
    "forest": EstimatorMeasure(RandomForestClassifier(3)),
    "sgd": EstimatorMeasure(SGDClassifier(max_iter=5, tol=None)),
    "lda": TransformedMeasure(LinearDiscriminantAnalysis(), KNNMeasure()),
    "scaled-perceptron": TransformedMeasure(StandardScaler(), PerceptronMeasure()),
}


@each(VARIANTS)
@settings(max_examples=12)
@given(bag=bags(most_rows=20))
def test_identity(measure, bag):
    assert held_out_p_values(measure, *bag).mean() == HALF


@each(BUILT_IN)
@settings(max_examples=8)
@given(bag=bags(most_rows=20))
def test_identity_within_each_class(measure, bag):
    X, y = bag
    p_values = held_out_p_values(measure, X, y, class_conditional=True)
    assert all(p_values[y == label].mean() == HALF for label in set(y))


@each(BUILT_IN)
@pytest.mark.parametrize("dataset", ["monks2", "house_votes", "ionosphere"])
def test_identity_on_real_data(measure, dataset):
    X, y = load_dataset(dataset, return_X_y=True)
    assert held_out_p_values(measure, X[::6], y[::6]).mean() == HALF


@each(WRAPPED)
@pytest.mark.parametrize("levels", [None, 2])
def test_identity_for_wrapped_estimators(measure, levels):
    assert held_out_p_values(measure, *make_bag(16, levels=levels)).mean() == HALF


def test_the_given_order_breaks_the_identity():
    assert held_out_p_values(PerceptronMeasure(order="given"), *make_bag()).mean() != HALF


def awkward_bags():
    X, y = make_bag(18)
    return {
        "duplicates": (np.tile(X[:6], (3, 1)), np.tile(y[:6], 3)),
        "conflicting duplicates": (np.tile(X[:9], (2, 1)), np.repeat([0, 1], 9)),
        "all rows alike": (np.full((12, 2), 0.1), np.arange(12) % 2),
        "constant column": (np.column_stack([X, np.full(18, 0.1)]), y),
        "column constant within each class": (np.column_stack([X, 0.1 * y]), y),
        "repeated column": (X[:, [0, 1, 1]], y),
        "more columns than rows": make_bag(12, width=40),
        "a class smaller than k": (X, (np.arange(18) < 2).astype(int)),
        "classes 100 sigma apart": (X + 100 * y[:, None], y),
        "equal class means": (
            np.array([[-2], [-1], [0], [1], [2]] * 2) * 0.1,
            np.repeat([0, 1], 5),
        ),
    }


@each(BUILT_IN)
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", awkward_bags())
def test_awkward_bags_give_valid_p_values(measure, name):
    X, y = awkward_bags()[name]
    X_new = np.vstack([X[:2], X[-2:] + 0.05])
    p_values = TCMClassifier(measure).fit(X, y).predict_p(X_new)
    assert ((p_values > 0) & (p_values <= 1)).all()
    assert held_out_p_values(measure, X, y).mean() == HALF
    assert_equals_definition(measure, X, y, X_new)


@each({name: BUILT_IN[name] for name in ("knn", "nc", "ldc", "nb")})
@pytest.mark.parametrize("levels", [None, 4])
@pytest.mark.parametrize(("factor", "shift"), [(1, 1e4), (1e-12, 0), (1e12, 0), (-3, 7)])
def test_units_do_not_matter(measure, levels, factor, shift):
    X, y = make_bag(80, levels=levels)
    plain, moved = (
        TCMClassifier(measure).fit(rows[20:], y[20:]).predict_p(rows[:20], tau=0.5)
        for rows in (X, X * factor + shift)
    )
    np.testing.assert_array_equal(plain, moved)


@each(BUILT_IN)
def test_float32_gives_the_same_p_values(measure):
    X, y = make_bag(80)
    double, single = (
        TCMClassifier(measure).fit(rows[20:], y[20:]).predict_p(rows[:20])
        for rows in (X, X.astype(np.float32))
    )
    np.testing.assert_array_equal(double, single)
