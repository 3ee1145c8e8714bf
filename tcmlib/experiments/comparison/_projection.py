"""Linear discriminant analysis of two classes, as a least-squares fit of the labels.

The fitted values of a regression of the 0/1 labels on the features are Fisher's projection, up to
scale. Written so, it needs only the features' scatter, which is several times quicker on wide data
than scikit-learn's solver, and one more row changes it by a known formula.
"""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from tcmlib._core.types import Floats, Ints

# A direction with less than this share of the largest one's scatter is rounding noise.
_FLAT = 1e-12
# Positions are of order 1, so a smaller gap between two is rounding noise too. Many of
# monks3's are equal on paper, and the k-NN score would divide one rounding error by another.
SAME_POSITION = 1e-10


class FisherProjection(TransformerMixin, BaseEstimator):
    """Project standardised rows, labelled 0 and 1, on to the line that best separates them."""

    def fit(self, X: Floats, y: Ints) -> Self:
        """Find the line. Positive rows lie to the right."""
        self.mean_, self.prior_ = X.mean(axis=0), y.mean()
        centred = X - self.mean_
        scatter, axes = np.linalg.eigh(centred.T @ centred)
        spanned = scatter > _FLAT * scatter[-1]
        self.whitener_ = axes[:, spanned] / np.sqrt(scatter[spanned])
        self.flat_axes_ = axes[:, ~spanned]
        self.weights_ = self.whitener_ @ ((y - self.prior_) @ centred @ self.whitener_)
        return self

    def transform(self, X: Floats) -> Floats:
        """The position of each row, as one column."""
        return ((X - self.mean_) @ self.weights_)[:, None]

    def extended(self, X: Floats, X_new: Floats) -> Floats:
        """The positions of the fitted rows ``X`` and one new row, after a refit on both.

        The shape is (2, n_new, n + 1): for each label of each new row, with that row last.
        """
        old, new = ((rows - self.mean_) @ self.whitener_ for rows in (X, X_new))
        leverage = (new**2).sum(axis=1)
        # Sherman and Morrison's formula: how far each position moves per unit of the new row's
        # residual. The shift that all rows share is left out, since it changes no distance.
        pull = np.column_stack([new @ old.T, leverage]) / (1 + 1 / len(X) + leverage)[:, None]
        # A row that alone leaves the span of the others is fitted exactly, and moves none of them.
        alone = (((X_new - self.mean_) @ self.flat_axes_) ** 2).sum(axis=1) > _FLAT
        pull[alone] = np.append(np.zeros(len(X)), 1)
        before = np.empty_like(pull)
        before[:, :-1], before[:, -1:] = self.transform(X).T, self.transform(X_new)
        residuals = np.arange(2)[:, None] - self.prior_ - before[:, -1]
        return before + residuals[..., None] * pull
