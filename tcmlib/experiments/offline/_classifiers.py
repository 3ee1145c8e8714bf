"""The six classifiers as they are outside a confidence machine."""

import warnings
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC

from tcmlib._core.types import Floats, Ints
from tcmlib.measures import MEASURES


def _predict(name: str, measure: Any, X: Floats, y: Ints, X_new: Floats) -> Any:
    if name == "kp":
        return measure.kernel_matrix(X_new, X) @ (measure(X, y) * (2 * y - 1)) > 0
    if name == "svm":
        svm = SVC(C=measure.C, kernel="precomputed").fit(measure.kernel_matrix(X, X), y)
        return svm.predict(measure.kernel_matrix(X_new, X))
    if name == "knn":
        return KNeighborsClassifier(measure.n_neighbors, algorithm="brute").fit(X, y).predict(X_new)
    classifier = {
        "nc": NearestCentroid(),
        # Equal priors put the hyperplane midway between the means, as the measure does.
        "ldc": LinearDiscriminantAnalysis(priors=[0.5, 0.5]),
        "nb": GaussianNB(),
    }[name]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "self.within_class_std_dev_")  # a constant column
        return classifier.fit(X, y).predict(X_new)


def classifier_pass(
    X: Floats, y: Ints, folds: Ints, measure: str, **parameters: Any
) -> dict[str, float]:
    """The cross-validated error rate of the classifier on which a measure is built."""
    predicted, built = np.empty_like(y), MEASURES[measure](**parameters)
    for fold in np.unique(folds):
        tested = folds == fold
        predicted[tested] = _predict(measure, built, X[~tested], y[~tested], X[tested])
    return {"error": float(np.mean(predicted != y))}
