"""What the full and the split conformal classifier share: from ranks to predictions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from tcmlib._core.levels import check_fractions, prediction_sets, warn_of_too_few_rows
from tcmlib._core.randomness import row_uniforms
from tcmlib._core.storage import Versioned
from tcmlib._core.types import Bools, Floats, Ints, Labels


def require_two_classes(classes: Labels, where: str = "y") -> None:
    """Raise unless there is something to choose between."""
    if len(classes) < 2:
        raise ValueError(
            f"A classifier needs at least two classes, but {where} has only one class: "
            f"{classes.tolist()}."
        )


class ConformalClassifier(ClassifierMixin, Versioned):
    """Base of the classifiers that give a p-value for each label."""

    significance: float
    randomized: bool
    forced: bool
    class_conditional: bool
    classes_: Labels
    class_count_: Ints
    _seed: int
    _row_kind = "training rows"

    def _as_numbers(self, X: ArrayLike) -> Floats:
        """Check new rows against the fitted ones."""
        raise NotImplementedError

    def _ranks(self, X: Any, numbers: Floats) -> Ints:
        """Ranks of shape (n_rows, n_classes, 2), for rows as given and as checked."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        if check_fractions(self.significance, "significance").ndim:
            raise ValueError("significance must be one number; pass a list to predict_set.")
        for flag in ("randomized", "forced", "class_conditional"):
            check_scalar(getattr(self, flag), flag, (bool, np.bool_))

    def _n_compared(self) -> Ints:
        counts = self.class_count_
        return 1 + (counts if self.class_conditional else counts.sum())

    def _draw_tau(self, numbers: Floats) -> Floats:
        if not self.randomized:
            return np.ones(len(numbers))
        return row_uniforms(numbers, self._seed, int(self.class_count_.sum()))

    def draw_tau(self, X: ArrayLike) -> Floats:
        """The tie-breaking number τ of each row; 1 unless ``randomized``.

        It is fixed by the seed, the row and the training size, so a row gets the same answer
        alone or in any batch. Identical rows share it.
        """
        check_is_fitted(self, "classes_")
        return self._draw_tau(self._as_numbers(X))

    def predict_p_bounds(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The p-values at τ = 0 and at τ = 1, in one pass. Between them p is linear in τ."""
        check_is_fitted(self, "classes_")
        ranks = self._ranks(X, self._as_numbers(X))
        return ranks[..., 0] / self._n_compared(), ranks[..., 1] / self._n_compared()

    def predict_p(self, X: ArrayLike, tau: ArrayLike | None = None) -> Floats:
        """The p-value of every label for every row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The rows to classify.
        tau : float or array-like of shape (n_rows,), optional
            The share of tied scores that counts. ``tau=1`` gives the non-randomised p-value.
            The default is :meth:`draw_tau`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Columns follow ``classes_``. They are not probabilities, and do not sum to 1.
        """
        check_is_fitted(self, "classes_")
        numbers = self._as_numbers(X)
        tau = self._draw_tau(numbers) if tau is None else check_fractions(tau, "tau")
        if tau.ndim and len(tau) != len(numbers):
            raise ValueError(
                f"tau must be one number, or one for each of the {len(numbers)} rows; "
                f"got {len(tau)}."
            )
        return self._p_values(self._ranks(X, numbers), tau)

    def _p_values(self, ranks: Ints, tau: Floats) -> Floats:
        above, at_least = ranks[..., 0], ranks[..., 1]
        return (above + tau.reshape(-1, 1) * (at_least - above)) / self._n_compared()

    def predict_set(self, X: ArrayLike, significance: ArrayLike | None = None) -> Bools:
        """The labels whose p-value exceeds the significance level.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The rows to classify.
        significance : float or list of float, optional
            The allowed error rate ε. The default is the classifier's own.

        Returns
        -------
        ndarray of bool, of shape (n_rows, n_classes)
            Columns follow ``classes_``. A list of levels adds a last axis.
        """
        check_is_fitted(self, "classes_")
        wanted = self.significance if significance is None else significance
        levels = check_fractions(wanted, "significance")
        p_values = self.predict_p(X)
        warn_of_too_few_rows(
            levels, self.class_count_, self.classes_, self.class_conditional, self._row_kind
        )
        return prediction_sets(p_values, levels, self.forced)

    def predict(self, X: ArrayLike) -> Labels:
        """The label with the largest p-value; of several, the first in ``classes_``."""
        best = self.predict_p(X).argmax(axis=1)
        return self.classes_[best]

    def predict_confidence(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Confidence (1 − the second largest p-value) and credibility (the largest)."""
        ordered = np.sort(self.predict_p(X), axis=1)
        return 1 - ordered[:, -2], ordered[:, -1]
