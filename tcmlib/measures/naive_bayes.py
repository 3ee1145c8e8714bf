"""The naive Bayes measure. Its fast path is in ``_fast.naive_bayes``."""

import numpy as np

from tcmlib._core.distances import rough_centre
from tcmlib._core.ranks import ROUNDING, tie_band
from tcmlib._core.types import Floats, Labels
from tcmlib.measures._classes import class_means, encode
from tcmlib.measures.base import Measure

VARIANCE_FLOOR = 1e-9  # The size of scikit-learn's var_smoothing.


class NaiveBayesMeasure(Measure):
    """The log-odds against the row's label under Gaussian naive Bayes.

    They rank rows as 1 − posterior does, without rounding to 0 or 1. Variances are the
    maximum-likelihood ones, but at least 1e-9 of the column's variance in the whole bag.

    Examples
    --------
    >>> NaiveBayesMeasure()([[0], [2], [5], [7]], ["a", "a", "b", "b"])
    array([-17.5,  -7.5,  -7.5, -17.5])
    """

    def nonconformity(self, X: Floats, y: Labels) -> Floats:
        """Score every row of a bag by the definition."""
        X, codes = X - rough_centre(X), encode(y)
        means = class_means(X, codes)
        variances = floored(class_means((X - means[codes]) ** 2, codes), X.var(axis=0))
        misfit = np.array([(X - m) ** 2 @ (1 / v) for m, v in zip(means, variances, strict=True)])
        log_joint = np.log(np.bincount(codes)) - (misfit.T + np.log(variances).sum(axis=1)) / 2
        is_own = codes[:, None] == np.arange(len(means))
        return np.logaddexp.reduce(np.where(is_own, -np.inf, log_joint), axis=1) - log_joint[is_own]

    def _tie_band(self, scores: Floats) -> tuple[Floats, Floats]:
        return tie_band(scores[:, -1], absolute=ROUNDING)  # Log-odds can be 0 on paper.


def floored(variances: Floats, overall: Floats) -> Floats:
    """Class variances, kept off 0. A column constant in the whole bag favours no class."""
    return np.where(overall > 0, np.maximum(variances, VARIANCE_FLOOR * overall), 1.0)
