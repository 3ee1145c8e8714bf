"""The definitions against hand calculations and other libraries."""

import numpy as np
import pytest
from online_cp import ConformalNearestNeighboursClassifier
from scipy.stats import rankdata
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.naive_bayes import GaussianNB

from tcmlib import TCMClassifier
from tcmlib.measures import (
    CentroidMeasure,
    KNNMeasure,
    LDCMeasure,
    NaiveBayesMeasure,
    PerceptronMeasure,
    RidgeMeasure,
    SVMMeasure,
)
from tcmlib.metrics import certain_rate, error_rate
from tests.bags import BUILT_IN, each, make_bag


class FixedTau:
    def uniform(self, *_):
        return 0.3


@pytest.mark.parametrize(("k", "n_classes"), [(1, 2), (5, 2), (3, 3)])
def test_knn_p_values_equal_online_cp(k, n_classes):
    X, y = make_bag(90, n_classes=n_classes)
    peer = ConformalNearestNeighboursClassifier(k=k, label_space=np.arange(n_classes))
    peer.learn_initial_training_set(X[10:], y[10:])
    peer.rnd_gen = FixedTau()
    theirs = [list(peer.predict(row, return_p_values=True)[1].values()) for row in X[:10]]
    ours = TCMClassifier(KNNMeasure(k)).fit(X[10:], y[10:]).predict_p(X[:10], tau=0.3)
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)


@pytest.mark.parametrize(
    ("values", "labels", "k", "expected"),
    [
        ([0, 1, 4], "aab", 3, [1 / 4, 1 / 3, np.inf]),  # fewer than k; none of the label
        ([0, 0, 0, 0], "aabb", 1, [1, 1, 1, 1]),  # 0/0
        ([0, 2, 0, 0], "aabb", 1, [np.inf, 1, 1, 1]),  # x/0
        ([0, 1, 3, 6, 10], "aaabc", 2, [2 / 8, 1.5 / 7, 2.5 / 5, np.inf, np.inf]),
    ],
)
def test_knn_by_hand(values, labels, k, expected):
    np.testing.assert_allclose(KNNMeasure(k)(np.c_[values], list(labels)), expected)


def test_centroid_uses_the_nearest_other_mean():
    scores = CentroidMeasure()(np.c_[[0, 2, 4, 6, 20]], list("aabbc"))
    np.testing.assert_allclose(scores, [1 / 5, 1 / 3, 1 / 3, 1 / 5, 0])


def test_ldc_is_the_signed_distance_to_fishers_hyperplane():
    X, y = make_bag(50)
    X, y = X[5:] * [1e-3, 1, 1e4], y[5:]
    first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    residuals = X - np.where(y[:, None], second, first)
    normal = np.linalg.solve(residuals.T @ residuals, second - first)
    distance = (1 - 2 * y) * ((X - (first + second) / 2) @ normal) / np.linalg.norm(normal)
    factors = LDCMeasure()(X, y) / distance
    assert factors[0] > 0
    np.testing.assert_allclose(factors, factors[0], rtol=1e-9)


def test_ldc_with_three_classes_is_the_worst_log_odds_of_lda():
    X, y = make_bag(60, n_classes=3)
    support = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).decision_function(X)
    own = np.eye(3, dtype=bool)[y]
    expected = np.where(own, -np.inf, support).max(axis=1) - support[own]
    np.testing.assert_allclose(LDCMeasure()(X, y), expected, atol=0.01)


def test_ldc_is_still_useful_with_more_columns_than_rows():
    X, y = make_bag(70, width=120)
    sets = TCMClassifier(LDCMeasure()).fit(X[:40], y[:40]).predict_set(X[40:])
    assert certain_rate(sets) > 0.8


@pytest.mark.parametrize("n_classes", [2, 3])
def test_naive_bayes_is_the_log_odds_of_scikit_learns_posterior(n_classes):
    X, y = make_bag(50, n_classes=n_classes)
    posterior = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X)[np.arange(50), y]
    np.testing.assert_allclose(1 / (1 + np.exp(NaiveBayesMeasure()(X, y))), posterior)


def test_naive_bayes_does_not_saturate():
    X, y = make_bag(30)
    assert len(set(rankdata(NaiveBayesMeasure()(X + 100 * y[:, None], y)))) == 30


def test_kernels_are_scikit_learns():
    X, _ = make_bag(300)
    rbf, poly = SVMMeasure(gamma=0.2), SVMMeasure("poly", degree=4)
    np.testing.assert_allclose(rbf.kernel_matrix(X[:9], X), rbf_kernel(X[:9], X, gamma=0.2))
    np.testing.assert_allclose(poly.kernel_matrix(X[:9], X), polynomial_kernel(X[:9], X, 4))


def test_perceptron_counts_the_mistakes_of_the_primal_algorithm():
    X, y = make_bag(30)
    # These features have the kernel of degree 1 as their inner product.
    features, signs = np.column_stack([X / np.sqrt(3), np.ones(30)]), 2 * y - 1
    weights, mistakes = np.zeros(4), np.zeros(30)
    for row in list(range(30)) * 6:
        if signs[row] * (features[row] @ weights) <= 0:
            weights += signs[row] * features[row]
            mistakes[row] += 1
    measure = PerceptronMeasure("poly", degree=1, max_epochs=6, order="given")
    np.testing.assert_array_equal(measure(X, y), mistakes)


@each(BUILT_IN)
def test_every_measure_tells_three_classes_apart(measure):
    X, y = load_iris(return_X_y=True)
    tcm = TCMClassifier(measure, significance=0.1).fit(X[::2], y[::2])
    assert tcm.score(X[1::2], y[1::2]) > 0.7
    assert error_rate(y[1::2], tcm.predict_set(X[1::2])) < 0.25


def test_ridge_scores_a_row_by_a_regression_on_the_others():
    X, y = make_bag(25)
    K, T = 1 + rbf_kernel(X, gamma=1 / 3), 2 * y - 1
    for row, score in enumerate(RidgeMeasure(alpha=0.5)(X, y)):
        rest = np.arange(25) != row
        regression = KernelRidge(alpha=0.5, kernel="precomputed").fit(K[rest][:, rest], T[rest])
        assert score == pytest.approx(-T[row] * regression.predict(K[[row]][:, rest]).item())
