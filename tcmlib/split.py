"""The split conformal classifier."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing, check_scalar
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import validate_data

from tcmlib._conformal import ConformalClassifier, require_two_classes
from tcmlib._core.estimators import scores_by_label, seeded_clone
from tcmlib._core.randomness import draw_seed
from tcmlib._core.ranks import SortedScores, tie_band
from tcmlib._core.types import Floats, Ints

__all__ = ["SplitConformalClassifier"]


class SplitConformalClassifier(ConformalClassifier):
    """The inductive counterpart of :class:`~tcmlib.TCMClassifier`, for any classifier.

    The classifier is trained once. Its scores on held-out calibration rows are the yardstick
    for every new row. The guarantee is the TCM's; the price is the rows held out.

    Parameters
    ----------
    estimator : classifier, optional
        Scaled logistic regression by default. Wrap a fitted one in
        ``sklearn.frozen.FrozenEstimator``: every row given to ``fit`` then calibrates, and
        must be new to it. A label's score is 1 − its probability, or the best rival's lead in
        ``decision_function``. A pipeline may take a DataFrame with text columns.
    significance : float, default=0.05
        The allowed error rate ε.
    calibration_size : float, default=0.25
        The share of rows held out, at random.
    randomized, forced, class_conditional : bool
        As in :class:`~tcmlib.TCMClassifier`.
    random_state : int, RandomState or None, default=0
        Seeds the split, the tie-break and an unseeded estimator.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    class_count_ : ndarray of shape (n_classes,)
        The number of calibration rows of each.
    estimator_ : classifier
        The fitted classifier.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> SplitConformalClassifier().fit(X[1:], y[1:]).predict_set(X[:1])
    array([[ True, False, False]])
    """

    _row_kind = "calibration rows"

    def __init__(
        self,
        estimator: Any = None,
        significance: float = 0.05,
        calibration_size: float = 0.25,
        randomized: bool = True,
        forced: bool = False,
        class_conditional: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.significance = significance
        self.calibration_size = calibration_size
        self.randomized = randomized
        self.forced = forced
        self.class_conditional = class_conditional
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on some rows, unless the estimator is frozen, and calibrate on the rest."""
        self._check_settings()
        size = self.calibration_size
        check_scalar(
            size, "calibration_size", Real, min_val=0, max_val=1, include_boundaries="neither"
        )
        numbers, labels = validate_data(self, _text_as_numbers(X), y, dtype=np.float64)
        check_classification_targets(labels)
        rows = _for_estimator(X, numbers)
        self._seed = draw_seed(self.random_state)
        if isinstance(self.estimator, FrozenEstimator):
            estimator, held_out = self.estimator, np.arange(len(labels))
            unique_labels(estimator.classes_, labels)  # Refuses text labels beside numbers.
        else:
            require_two_classes(np.unique(labels))
            # Not stratified: that would make calibration rows and new rows differ in kind.
            order = np.random.default_rng(self._seed).permutation(len(labels))
            held_out, training = np.split(order, [math.ceil(size * len(labels))])
            require_two_classes(np.unique(labels[training]), "the part left for training")
            estimator = self.estimator
            if estimator is None:
                estimator = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
            estimator = seeded_clone(estimator, self._seed)
            estimator.fit(_safe_indexing(rows, training), labels[training])
        self.estimator_, self.classes_ = estimator, np.union1d(estimator.classes_, labels)
        self._codes = np.searchsorted(self.classes_, labels[held_out])
        scores = self._score(_safe_indexing(rows, held_out))
        self._scores = scores[np.arange(len(held_out)), self._codes]
        self.class_count_ = np.bincount(self._codes, minlength=len(self.classes_))
        return self

    def _score(self, rows: Any) -> Floats:
        known = scores_by_label(self.estimator_, rows)
        # A label that the estimator never saw is as strange as can be.
        scores = np.full((len(known), len(self.classes_)), np.inf)
        scores[:, np.searchsorted(self.classes_, self.estimator_.classes_)] = known
        return scores

    def _as_numbers(self, X: ArrayLike) -> Floats:
        return validate_data(self, _text_as_numbers(X), reset=False, dtype=np.float64)

    def _ranks(self, X: Any, numbers: Floats) -> Ints:
        low, high = tie_band(self._score(_for_estimator(X, numbers)))
        calibration = SortedScores(self._scores, self._codes, len(self.classes_))
        return calibration.ranks(low, high, self.class_conditional)


def _for_estimator(X: Any, numbers: Floats) -> Any:
    """A DataFrame goes through as it is, so that a pipeline can pick columns by name."""
    return X if isinstance(X, pd.DataFrame) else numbers


def _text_as_numbers(X: Any) -> Any:
    """Stand a hash in for each text cell, for the checks and for drawing τ."""
    if not isinstance(X, pd.DataFrame):
        return X
    numbers = X.copy(deep=False)
    for name in X.select_dtypes(exclude=["number", "bool"]):
        numbers[name] = pd.util.hash_pandas_object(X[name], index=False).to_numpy()
    return numbers
