"""The least-squares projection and the transductive shortcut, against scikit-learn's LDA."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tcmlib import TCMClassifier
from tcmlib._core import ranks
from tcmlib.datasets import load_dataset
from tcmlib.experiments._engine.cases import Dataset
from tcmlib.experiments.comparison._projection import SAME_POSITION
from tcmlib.experiments.comparison._transductive import transductive_p
from tcmlib.experiments.comparison._units import project_all
from tcmlib.measures import KNNMeasure, NaiveBayesMeasure, TransformedMeasure

UCI = ["heart", "house_votes", "ionosphere", "monks3", "sonar", "spect"]

merge_ties = partial(ranks.merge_ties, relative=0, absolute=SAME_POSITION)


def by_definition(measure, X, y, X_new, tau, by_class):
    merged = FunctionTransformer(lambda line: merge_ties(line[:, 0])[:, None])
    refitted = TransformedMeasure(make_pipeline(LinearDiscriminantAnalysis(), merged), measure)
    return TCMClassifier(refitted, class_conditional=by_class).fit(X, y).predict_p(X_new, tau)


def assert_shortcut_agrees(measure, X, y, X_new, by_class=False):
    case = (measure, X, y, X_new, np.linspace(0.1, 0.9, len(X_new)), by_class)
    np.testing.assert_allclose(transductive_p(*case), by_definition(*case), atol=1e-12)


@pytest.mark.parametrize("name", [*UCI, "ada"])
def test_the_projection_is_scikit_learns(name):
    X, y = load_dataset(name, return_X_y=True)
    theirs = LinearDiscriminantAnalysis().fit_transform(X, y)[:, 0]
    ours = project_all(Dataset(X, y))["rows"][:, 0]
    np.testing.assert_allclose(ours, theirs * (ours @ theirs) / (theirs @ theirs), atol=1e-7)
    assert ours[y == 1].mean() > ours[y == 0].mean()


def test_only_rounding_noise_is_merged():
    merged = merge_ties(np.array([0.1 + 0.2, 5, 0.3, 0.3 + 1e-8]))
    assert merged.tolist() == [0.3, 5, 0.3, 0.3 + 1e-8]


@pytest.mark.parametrize("name", UCI)
@pytest.mark.parametrize("measure", [KNNMeasure(1), KNNMeasure(7), NaiveBayesMeasure()], ids=str)
def test_the_shortcut_equals_a_refit_on_each_bag(name, measure):
    X, y = load_dataset(name, return_X_y=True)
    tested = np.arange(len(y)) % 70 == 3
    assert_shortcut_agrees(measure, X[~tested], y[~tested], X[tested])


def test_the_shortcut_keeps_the_ties_of_the_whole_monks3_grid():
    X, y = load_dataset("monks3", return_X_y=True)
    for row in (0, 100, 431):
        assert_shortcut_agrees(KNNMeasure(1), np.delete(X, row, 0), np.delete(y, row), X[[row]])


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 8), st.booleans())
def test_the_shortcut_on_awkward_bags(seed, k, n_positive, by_class):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(23, 5)), (np.arange(20) < n_positive).astype(int)
    X[:, 3] = X[:, 0] - X[:, 1]
    X[:22, 4] = 0  # The last new row alone has this feature.
    X[19], X[20] = X[18], X[10]
    assert_shortcut_agrees(KNNMeasure(k), X[:20], y, X[20:], by_class)


def test_more_new_rows_than_a_block():
    X, y = load_dataset("heart", return_X_y=True)
    tau = np.linspace(0, 1, 200)
    together = transductive_p(KNNMeasure(), X[:70], y[:70], X[70:], tau, False)
    last = transductive_p(KNNMeasure(), X[:70], y[:70], X[-5:], tau[-5:], False)
    np.testing.assert_array_equal(together[-5:], last)


@pytest.mark.parametrize("name", ["monks3", "sonar", "spect"])
def test_the_transductive_protocol_is_exactly_valid(name):
    X, y = (part[::2] for part in load_dataset(name, return_X_y=True))
    half = np.array([0.5])
    true_p = [
        transductive_p(KNNMeasure(), np.delete(X, i, 0), np.delete(y, i), X[[i]], half, False)
        for i in range(len(y))
    ]
    assert np.vstack(true_p)[np.arange(len(y)), y].mean() == pytest.approx(0.5, abs=1e-12)
