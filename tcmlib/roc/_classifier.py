"""The scikit-learn estimator: score rows that the scorer has not seen, then find thresholds."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, _safe_indexing, assert_all_finite, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from tcmlib._core.randomness import draw_seed, row_uniforms
from tcmlib._core.storage import Versioned
from tcmlib._core.types import Bools, Floats, Ints, Labels
from tcmlib.roc._hull import roc_hull
from tcmlib.roc._knn import KNNScorer
from tcmlib.roc._scoring import SCORING_METHODS, folds, holdout, log_odds, row_keys, score_rows
from tcmlib.roc._thresholds import Preset, check_target, find_thresholds

# The parameters that move the thresholds and leave the scores alone.
_TARGET = ("preset", "metric", "cost_ratio", "class_ratio", "beta", "m", "delta")


class ROCIsometricsClassifier(ClassifierMixin, Versioned):
    """A classifier that abstains on as few rows as it takes for each class to meet a preset.

    Without ``delta`` this is the paper's method: the presets hold on the rows that built the hull,
    and roughly on new ones. With ``delta`` they are certified for new rows.

    Of more than two classes, each row is a candidate for its highest-scoring class alone, and each
    class sets a threshold among its own candidates. That controls how often a predicted class is
    right. It does not control recall, or which classes are confused, and it is not the most
    efficient rule possible: a row turned down by its first choice is not offered to its second.

    Parameters
    ----------
    estimator : classifier, optional
        Anything with ``decision_function`` or ``predict_proba``. It is scored out of fold and then
        fitted on all rows. The default, :class:`~tcmlib.roc.KNNScorer`, is scored leave-one-out.
        A ``FrozenEstimator`` is used as it is, and must not have seen the rows given to ``fit``.
    preset : float or dict, default=0.95
        The value that the metric must reach, for all classes or by label.
    metric : {"precision", "f_measure", "m_estimate"}, default="precision"
        See :class:`~tcmlib.roc.Isometric` for the formulas, and for how abstentions count.
    cost_ratio : float, default=1.0
        The cost of a false positive over that of a false negative; ``classes_[1]`` is positive.
    cv : int, splitter or iterable of splits, optional
        The folds: five by default, shuffled and stratified. With ``delta`` there is one split, and
        the scorer is never refitted: an integer k holds out one row in k (by default in two).
    delta : float, optional
        With probability 1 − delta over the held-out rows, every class that is predicted alone has
        at least its preset precision on new rows from the same source.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the choice between two thresholds. A row's answer does not depend on
        the batch in which it comes.
    class_ratio : float, optional
        Negative rows for each positive one in use, if that differs from the training data.
    beta : float, default=1.0
        The F-measure's weight of recall.
    m : float, default=2.0
        The m-estimate's number of imaginary rows.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    thresholds_ : ndarray of shape (n_classes,)
        On the scale of :meth:`predict_scores`. Of two classes, the first is predicted at or below
        its threshold and the second at or above its own. NaN stands for never.
    case_ : {1, 2, 3}
        The isometrics meet on the hull, below it or above it. Only case 3 abstains.
    reachable_ : ndarray of bool, of shape (n_classes,)
        Whether each preset can be met (with ``delta``, certified).
    rule_ : ThresholdRule
        The thresholds in full, with their randomisation.
    hull_ : ROCHull
        The ranked scores from which they were found.
    estimator_ : classifier
        The fitted scorer.
    calibration_rows_, calibration_scores_ : ndarray
        The positions in ``X`` of the hull's rows, and their scores.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(400, 4, flip_y=0.1, random_state=0)
    >>> roc = ROCIsometricsClassifier(preset=0.95).fit(X, y)
    >>> roc.case_, roc.rule_.achieved
    (3, array([0.95, 0.95]))
    >>> roc.set_params(preset=0.7).case_  # no retraining
    2
    """

    def __init__(
        self,
        estimator: Any = None,
        preset: Preset = 0.95,
        metric: str = "precision",
        cost_ratio: float = 1.0,
        cv: Any = None,
        delta: float | None = None,
        random_state: Any = 0,
        *,
        class_ratio: float | None = None,
        beta: float = 1.0,
        m: float = 2.0,
    ) -> None:
        self.estimator = estimator
        self.preset = preset
        self.metric = metric
        self.cost_ratio = cost_ratio
        self.cv = cv
        self.delta = delta
        self.random_state = random_state
        self.class_ratio = class_ratio
        self.beta = beta
        self.m = m

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the scorer, build the hull from rows that it had not seen, and find thresholds."""
        scorer = KNNScorer() if self.estimator is None else clone(self.estimator)
        if not any(hasattr(scorer, method) for method in SCORING_METHODS):
            raise TypeError(f"estimator needs decision_function or predict_proba; got {scorer!r}.")
        # Any other scorer checks X for itself: it may well take text or missing values.
        X, y = validate_data(self, X, y, skip_check_array=not isinstance(scorer, KNNScorer))
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        X, labels = indexable(X, labels)
        classes = np.unique(labels)
        if len(classes) < 2:
            found = "one class" if len(classes) else "no rows"
            raise ValueError(f"ROC isometrics need at least two classes; y has {found}.")
        frozen = isinstance(scorer, FrozenEstimator)
        if frozen:
            check_is_fitted(scorer)
            classes = np.unique(scorer.classes_)
        check_target(classes, **self._target())

        seed = draw_seed(self.random_state)
        rows, scores = self._fit_and_score(scorer, X, labels, classes, seed)
        self.hull_ = roc_hull(labels[rows], scores, classes)
        self.classes_, self.estimator_ = classes, scorer
        self.calibration_rows_, self.calibration_scores_ = rows, scores
        self._seed = seed
        self._can_certify = frozen or self.delta is not None
        self._aim(self._target())
        return self

    def _fit_and_score(
        self, scorer: Any, X: Any, y: Labels, classes: Labels, seed: int
    ) -> tuple[Ints, Floats]:
        """Fit ``scorer`` in place, and return the hull's rows with their scores."""

        def score_split(model: Any, train: Ints, test: Ints) -> Floats:
            model.fit(_safe_indexing(X, train), y[train])
            return score_rows(model, _safe_indexing(X, test), classes)

        if isinstance(scorer, FrozenEstimator):
            return np.arange(len(y)), score_rows(scorer, X, classes)
        if self.delta is not None:
            train, held_out = holdout(self.cv, X, y, seed)
            return held_out, score_split(scorer, train, held_out)
        scorer.fit(X, y)
        if isinstance(scorer, KNNScorer) and self.cv is None:
            return np.arange(len(y)), log_odds(scorer.leave_one_out(), classes, classes)
        splits = list(folds(self.cv, X, y, seed))
        rows = np.concatenate([np.arange(len(y))[test] for _, test in splits])
        scores = np.concatenate([score_split(clone(scorer), *split) for split in splits])
        order = np.argsort(rows, kind="stable")
        return rows[order], scores[order]

    def _target(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TARGET}

    def _aim(self, target: dict[str, Any]) -> None:
        self.rule_ = find_thresholds(self.hull_, **target)
        self.thresholds_ = self.rule_.thresholds
        self.case_ = self.rule_.case
        self.reachable_ = self.rule_.reachable

    def set_params(self, **params: Any) -> Self:
        """Set parameters. On a fitted model, a new target takes effect without retraining.

        The target is ``preset``, ``metric``, ``cost_ratio``, ``class_ratio``, ``beta``, ``m`` and
        ``delta``. The other parameters wait for the next ``fit``. A ``delta`` needs rows that the
        final scorer has not seen; if there are none, the model has to be fitted again before use.
        """
        if hasattr(self, "rule_") and (changes := params.keys() & _TARGET):
            target = self._target() | {name: params[name] for name in changes}
            if target["delta"] is None or self._can_certify:
                self._aim(target)
            else:
                del self.rule_, self.thresholds_, self.case_, self.reachable_
        return super().set_params(**params)

    def predict_scores(self, X: ArrayLike) -> Floats:
        """The scores to which the thresholds apply.

        For two classes: the scorer's decision function, or else the log-odds of ``classes_[1]``.
        For more: a column for each class, with its log-odds against the rest.
        """
        check_is_fitted(self)
        if isinstance(self.estimator_, KNNScorer):
            return score_rows(self.estimator_, validate_data(self, X, reset=False), self.classes_)
        scores = score_rows(self.estimator_, X, self.classes_)
        validate_data(self, X, reset=False, skip_check_array=True)
        return scores

    def draw_tau(self, X: ArrayLike) -> Floats:
        """The number in (0, 1) with which each row chooses between two thresholds."""
        check_is_fitted(self)
        return row_uniforms(row_keys(X), self._seed, self.hull_.n_rows)

    def predict_set(self, X: ArrayLike) -> Bools:
        """Booleans of shape (n, n_classes): one true entry a row, or all true for an abstention."""
        scores = self.predict_scores(X)
        return self.rule_.predict_set(scores, tau=self.draw_tau(X))

    def predict(self, X: ArrayLike) -> Labels:
        """A label for every row. Where the rule abstains it is a best guess, with no promise."""
        scores = self.predict_scores(X)
        return self.rule_.predict(scores, tau=self.draw_tau(X))

    def predict_or_abstain(self, X: ArrayLike, abstain_label: Any = None) -> Labels:
        """A label for every row, or ``abstain_label``, which must not be a class."""
        scores = self.predict_scores(X)
        return self.rule_.predict_or_abstain(scores, abstain_label, tau=self.draw_tau(X))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rule_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            accepted = get_tags(self.estimator).input_tags
            tags.input_tags.sparse = accepted.sparse
            tags.input_tags.allow_nan = accepted.allow_nan
        return tags
