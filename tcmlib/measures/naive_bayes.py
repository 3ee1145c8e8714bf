"""The naive Bayes measure. Its fast path is in ``_fast.naive_bayes``."""

import numpy as np

from tcmlib._core.types import Floats, Labels
from tcmlib._neighbours import rough_centre
from tcmlib.measures._fast.moments import class_means, encode, log_odds_band
from tcmlib.measures._fast.naive_bayes import NaiveBayesBag, floored
from tcmlib.measures.base import Measure


class NaiveBayesMeasure(Measure):
    """The log-odds against the row's label under Gaussian naive Bayes.

    They rank rows as 1 − posterior does, without rounding to 0 or 1. Variances are the
    maximum-likelihood ones, but at least 1e-9 of the column's variance in the whole bag.

    Examples
    --------
    >>> NaiveBayesMeasure()([[0], [2], [5], [7]], ["a", "a", "b", "b"])
    array([-17.5,  -7.5,  -7.5, -17.5])
    """

    _fast_bag = NaiveBayesBag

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
        return log_odds_band(scores)
