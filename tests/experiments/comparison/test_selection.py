"""Conformal selection as a method of the study."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tcmlib import ConformalSelectionClassifier
from tcmlib._core.folds import draw_folds, repeat_seed
from tcmlib.experiments.comparison import ComparisonStudy

pytestmark = pytest.mark.filterwarnings("ignore::tcmlib.roc.UnreachablePresetWarning")


@pytest.mark.parametrize("scorer", [None, LogisticRegression()])
def test_it_is_the_public_classifier_on_each_fold(scorer):
    study = ComparisonStudy("heart", "transductive", presets=[0.8, 0.9], n_repeats=2, scorer=scorer)
    X, y = study.data("heart")
    estimator = scorer and make_pipeline(LinearDiscriminantAnalysis(), scorer)
    shares, n_single = [], 0
    for repeat, folds in enumerate(draw_folds(y, n_repeats=2)):
        for test in (folds == fold for fold in range(10)):
            model = ConformalSelectionClassifier(estimator, random_state=repeat_seed(0, repeat))
            lists = model.fit(X[~test], y[~test]).select(X[test])
            shares.append(np.sum(lists[:, 1] & (y[test] == 0)) / max(lists[:, 1].sum(), 1))
            n_single += np.sum(lists.sum(axis=1) == 1)
    found = study.false_shares("selection").set_index(["preset", "label"])
    assert found["false_share"][0.9, 1] == pytest.approx(np.mean(shares))
    assert study.results("selection")["efficiency"][1] == pytest.approx(n_single / (2 * len(y)))


def test_another_methods_precision_is_that_of_its_results():
    study = ComparisonStudy("heart", presets=[0.9], n_repeats=1)
    expected = study.results("roc")[["negative", "positive"]].iloc[0]
    assert study.false_shares("roc")["precision"].tolist() == pytest.approx(expected.tolist())


def test_it_stays_out_of_the_papers_protocol_and_tables():
    study = ComparisonStudy("heart", "per_fold", presets=[0.9], n_repeats=1)
    assert "selection" not in set(study.results(None)["method"])
    with pytest.raises(ValueError, match="transductive"):
        study.vary(protocol="paper").results("selection")
