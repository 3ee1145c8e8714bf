"""Plain arrays skip scikit-learn's checks, and must fare as lists do, which go through them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from tcmlib import (
    ConformalSelectionClassifier,
    ROCIsometricsClassifier,
    SplitConformalClassifier,
    TCMClassifier,
)
from tcmlib._core.answers import set_sizes
from tcmlib.measures._kernels import kernel_matrix
from tests.bags import make_bag

MODELS = [
    TCMClassifier(),
    SplitConformalClassifier(),
    ROCIsometricsClassifier(preset=0.7),
    ConformalSelectionClassifier(preset=0.7),
]
X, Y = make_bag(60)
WITH_GAP = np.where(X.max() == X, np.nan, X)
CASES = {
    "clean": (X, Y, X),
    "a gap in training": (WITH_GAP, Y, X),
    "a gap in new rows": (X, Y, WITH_GAP),
    "a column short": (X, Y, X[:, 1:]),
    "a label short": (X, Y[1:], X),
    "labels like measurements": (X, np.arange(len(Y)) % 40, X),
}


def outcome(model, X, y, X_new):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            answer = clone(model).fit(X, y).predict_set(X_new).tolist()
        except ValueError as error:
            answer = str(error)
    return answer, {str(warning.message) for warning in caught}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_arrays_give_the_answers_warnings_and_errors_of_lists(model, case):
    assert outcome(model, *CASES[case]) == outcome(model, *(part.tolist() for part in CASES[case]))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_column_names_are_missed_and_a_refit_forgets_them(model):
    fitted = clone(model).fit(pd.DataFrame(X).add_prefix("x"), Y)
    with pytest.warns(UserWarning, match="feature names"):
        fitted.predict(X)
    assert not hasattr(fitted.fit(X, Y), "feature_names_in_")


@given(st.integers(1, 600), st.sampled_from(["rbf", "poly"]))
def test_half_of_a_kernel_matrix_gives_the_whole(n_rows, kernel):
    rows = np.random.default_rng(n_rows).normal(size=(n_rows, 3))
    by_halves, whole = (kernel_matrix(rows, other, kernel, 0.3, 3) for other in (rows, rows.copy()))
    np.testing.assert_array_equal(by_halves, whole)


@given(st.integers(1, 300), st.integers(0, 2))
def test_set_sizes_are_sums(n_classes, axis):
    sets = np.random.default_rng(n_classes).random((4, n_classes, 2)) < 0.9
    np.testing.assert_array_equal(set_sizes(sets, axis), sets.sum(axis), strict=True)
