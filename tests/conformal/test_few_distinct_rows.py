"""Tables of a few yes/no columns, in which most rows have many copies."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from tcmlib import ROCIsometricsClassifier, SplitConformalClassifier, TCMClassifier
from tcmlib.measures import NaiveBayesMeasure, RidgeMeasure
from tcmlib.metrics import efficiency, error_rate, performance, prediction_sets
from tcmlib.roc import KNNScorer
from tests.bags import make_bag


def symptoms(n_rows, seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 2, (n_rows, 3))
    return X, (random.random(n_rows) < np.array([0.05, 0.9, 0.95, 0.97])[X.sum(axis=1)]).astype(int)


(X, y), (X_new, y_new) = symptoms(2000, 0), symptoms(500, 1)
BLIND = [TCMClassifier(), SplitConformalClassifier(DummyClassifier(strategy="uniform"))]


@pytest.mark.parametrize("model", BLIND, ids=["tcm", "split"])
@pytest.mark.parametrize("names", [["healthy", "ill"], ["well", "ill"]])
def test_tied_labels_go_to_the_one_that_identical_rows_have(model, names):
    model.set_params(forced=True).fit(X, np.array(names)[y])
    with pytest.warns(UserWarning, match="cannot tell the rows apart.*(Ridge|Logistic)"):
        predicted = model.predict(X_new)
    assert_array_equal(predicted, np.array(names)[X_new.any(axis=1).astype(int)])
    with warnings.catch_warnings(action="ignore"):
        assert_array_equal(model.classes_[model.predict_set(X_new, 1).argmax(axis=1)], predicted)


@pytest.mark.parametrize("class_conditional", [False, True])
@pytest.mark.parametrize(
    ("labels", "winner"), [("abb", "b"), ("baa", "a"), ("abab", "a"), ("baba", "b")]
)
def test_then_to_the_larger_class_and_then_to_the_first_seen(labels, winner, class_conditional):
    tcm = TCMClassifier(lambda X, y: np.zeros(len(y)), class_conditional=class_conditional)
    tcm.fit(np.arange(len(labels))[:, None], list(labels))
    assert set(tcm.predict(np.arange(10, 60)[:, None])) == {winner}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", [NaiveBayesMeasure(), RidgeMeasure()])
def test_the_measures_that_the_warning_names_can_tell_the_rows_apart(measure):
    assert TCMClassifier(measure).fit(X[:800], y[:800]).score(X_new, y_new) > 0.9


@pytest.mark.parametrize("model", [TCMClassifier(NaiveBayesMeasure()), SplitConformalClassifier()])
def test_a_shared_tau_is_warned_of_and_the_remedies_work(model):
    random = np.random.default_rng(0)
    rows = random.integers(0, 2, (5000, 1))
    labels = rows[:, 0] ^ (random.random(5000) < 0.2)
    model.fit(rows[:2000], labels[:2000])
    with pytest.warns(UserWarning, match="Identical rows share.*randomized=False"):
        model.predict_set(rows[2000:2001])
    with warnings.catch_warnings(action="error"):
        own = prediction_sets(model.predict_p(rows[2000:], tau=random.random(3000)), 0.05)
        plain = model.set_params(randomized=False).predict_set(rows[2000:])
    assert error_rate(labels[2000:], own) == pytest.approx(0.05, abs=0.02)
    assert error_rate(labels[2000:], plain) <= 0.05


@pytest.mark.filterwarnings("error")
def test_distinct_rows_bring_no_warning_even_if_their_scores_tie():
    rows, labels = make_bag(400)
    tcm = TCMClassifier(lambda X, y: np.round(X[:, 0] * (1 - 2 * y))).fit(rows[50:], labels[50:])
    low, high = tcm.predict_p_bounds(rows[:50])
    assert ((low < 0.1) & (high > 0.12)).any() and tcm.predict_set(rows[:50], 0.1).any()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(12))
def test_roc_answers_the_rows_whose_copies_are_pure(seed):
    sets = ROCIsometricsClassifier(preset=0.9).fit(*symptoms(2000, seed + 2)).predict_set(X_new)
    assert efficiency(sets) > 0.8 and performance(y_new, sets) > 0.88


def test_the_knn_scorer_counts_copies_where_distances_are_all_zero():
    rows, labels = np.zeros((9, 1)), np.arange(9) < 6
    scorer = KNNScorer(2).fit(rows, labels)
    assert_allclose(np.exp(scorer.decision_function(rows[:1])), (6 / 3) ** 2)
    assert_allclose(np.exp(scorer.leave_one_out()), np.where(labels, 5 / 3, 6 / 2) ** 2)
    assert not KNNScorer(2, count_copies=False).fit(rows, labels).leave_one_out().any()


def test_roc_warns_when_one_draw_decides_for_many_rows():
    roc = ROCIsometricsClassifier(GaussianNB(), preset={0: 0.9, 1: 0.95}).fit(X, y)
    with pytest.warns(UserWarning, match="identical rows lie between two thresholds"):
        roc.predict_set(X_new)
