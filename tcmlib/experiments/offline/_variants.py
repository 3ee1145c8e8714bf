"""Units of work for readings of the paper that the library does not offer."""

import numpy as np
from scipy.spatial.distance import cdist

from tcmlib._core.types import Floats, Ints
from tcmlib.experiments.offline._units import cross_validate_once
from tcmlib.tcm import TCMClassifier


def fixed_centroid_pass(X: Floats, y: Ints, folds: Ints, seed: int) -> dict[str, Floats]:
    """A centroid machine whose means leave the new row out.

    It is not valid: each training row has pulled its own mean closer, and the new row has not.
    """
    above, at_least = np.empty((2, len(y), 2))
    for fold in np.unique(folds):
        tested = folds == fold
        distances = cdist(X, [X[~tested & (y == label)].mean(axis=0) for label in (0, 1)])
        scores = distances / distances[:, ::-1]
        known, new = scores[~tested, y[~tested]], scores[tested, :, None]
        above[tested] = (known > new).sum(axis=2) / (len(known) + 1)
        at_least[tested] = ((known >= new).sum(axis=2) + 1) / (len(known) + 1)
    tau = np.random.default_rng(seed).random((len(y), 1))
    return {"randomized": above + tau * (at_least - above), "non_randomized": at_least}


def ridged_ldc_pass(X: Floats, y: Ints, folds: Ints, seed: int, ridge: float) -> dict[str, Floats]:
    """A linear discriminant machine with a ridge on the pooled covariance."""

    def signed_distance(X: Floats, y: Ints) -> Floats:
        means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
        residuals = X - means[y]
        covariance = residuals.T @ residuals / len(X) + ridge * np.eye(X.shape[1])
        normal = np.linalg.solve(covariance, means[1] - means[0])
        return (1 - 2 * y) * ((X - means.mean(axis=0)) @ normal)

    return cross_validate_once(TCMClassifier(signed_distance, random_state=seed), X, y, folds)
