"""The study's units of work. Each is one repeat of cross-validation, or the projection before it.

Under the ``paper`` protocol a unit is handed the projected rows. Under the others it is handed the
features, and projects them itself.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline

from tcmlib._core.types import Bools, Floats, Ints
from tcmlib.experiments.comparison._projection import FisherProjection, merge_ties
from tcmlib.experiments.comparison._transductive import transductive_p
from tcmlib.measures.knn import KNNMeasure
from tcmlib.measures.naive_bayes import NaiveBayesMeasure
from tcmlib.metrics import performance
from tcmlib.roc import KNNScorer, ROCIsometricsClassifier, UnreachablePresetWarning
from tcmlib.tcm import TCMClassifier

LARGEST_K = 10
# The paper's Table 6 applies ROC-kNN ten times.
N_DRAWS = 10


def _positions(X: Floats, y: Ints, fitted: Bools) -> Floats:
    return merge_ties(FisherProjection().fit(X[fitted], y[fitted]).transform(X)[:, 0])


def _each_fold(X: Floats, y: Ints, folds: Ints, project: bool) -> Iterator[tuple[Floats, Bools]]:
    """All rows as each fold sees them, and which of them it tests."""
    for fold in np.unique(folds):
        tested = folds == fold
        yield (_positions(X, y, ~tested)[:, None] if project else X), tested


def project_all(X: Floats, y: Ints) -> dict[str, Any]:
    """The paper's projection, which sees every label, in within-class standard deviations."""
    positions = _positions(X, y, np.ones(len(y), dtype=bool))
    means = np.bincount(y, positions) / np.bincount(y)
    return {"positions": positions / (positions - means[y]).std()}


def knn_accuracy(X: Floats, y: Ints, folds: Ints, protocol: str) -> dict[str, Any]:
    """The accuracy of a majority vote for each k. A tied vote is negative, as in scikit-learn."""
    right = np.zeros(LARGEST_K)
    for rows, tested in _each_fold(X, y, folds, project=protocol != "paper"):
        search = NearestNeighbors(n_neighbors=LARGEST_K).fit(rows[~tested])
        votes = y[~tested][search.kneighbors(rows[tested], return_distance=False)].cumsum(axis=1)
        right += ((2 * votes > np.arange(1, LARGEST_K + 1)) == y[tested, None]).sum(axis=0)
    return {"accuracy": right / len(y)}


def tcm_p_values(
    X: Floats, y: Ints, folds: Ints, protocol: str, k: int | None, seed: int, by_class: bool
) -> dict[str, Any]:
    """Each row's p-values from TCM-kNN, or from naive Bayes if there is no k."""
    measure = NaiveBayesMeasure() if k is None else KNNMeasure(k)
    # Drawn by row number: rows that the projection has merged must not share a τ.
    tau = np.random.default_rng([seed, 0]).random(len(y))
    p = np.empty((len(y), 2))
    for rows, tested in _each_fold(X, y, folds, project=protocol == "per_fold"):
        training = rows[~tested], y[~tested]
        if protocol == "transductive":
            p[tested] = transductive_p(measure, *training, rows[tested], tau[tested], by_class)
        else:
            tcm = TCMClassifier(measure, class_conditional=by_class).fit(*training)
            p[tested] = tcm.predict_p(rows[tested], tau[tested])
    return {"p": p}


# Hundreds of tiny fits would spend much of their time on checks of what is known to be right.
@config_context(assume_finite=True, skip_parameter_validation=True)
def roc_sets(
    X: Floats,
    y: Ints,
    folds: Ints,
    protocol: str,
    k: int | None,
    seed: int,
    presets: list[float],
    delta: float | None,
) -> dict[str, Any]:
    """Each row's sets from ROC-kNN, or from naive Bayes if there is no k.

    The choices between thresholds are drawn ten times. The sets are those of the first draw, of
    shape (row, class, preset). ``draw_variance`` is that of the performance over the draws that
    classify a row, and ``reachable`` has shape (fold, class, preset).
    """
    scorer = GaussianNB() if k is None else KNNScorer(k, count_copies=False)
    if protocol == "transductive":
        # ROC isometrics have no extended bag. Their way to treat the hull's rows like new ones is
        # to score them out of fold, with a projection that has not seen them either.
        scorer = make_pipeline(FisherProjection(), scorer)
    tau = np.random.default_rng([seed, 1]).random((N_DRAWS, len(y)))
    sets = np.empty((N_DRAWS, len(y), 2, len(presets)), dtype=bool)
    reachable = []
    for rows, tested in _each_fold(X, y, folds, project=protocol == "per_fold"):
        with warnings.catch_warnings(action="ignore", category=UnreachablePresetWarning):
            roc = ROCIsometricsClassifier(scorer, presets[0], delta=delta, random_state=seed)
            rules = [roc.fit(rows[~tested], y[~tested]).rule_]
            rules += [roc.set_params(preset=preset).rule_ for preset in presets[1:]]
        scores = np.tile(roc.predict_scores(rows[tested]), N_DRAWS)
        drawn = [rule.predict_set(scores, tau=tau[:, tested].ravel()) for rule in rules]
        sets[:, tested] = np.stack(drawn, axis=-1).reshape(N_DRAWS, -1, 2, len(presets))
        reachable.append(np.column_stack([rule.reachable for rule in rules]))
    by_draw = np.ma.masked_invalid([performance(y, own, [0, 1]) for own in sets])
    return {
        "sets": sets[0],
        "draw_variance": by_draw.var(axis=0, ddof=1).filled(np.nan),
        "reachable": np.array(reachable),
    }
