"""Other people's estimators: cloning them, unwrapping them, and reading their scores."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from tcmlib._core.types import Floats

# Below this, 1 − p no longer tells probabilities apart to six digits once near-ties are merged.
_SMALL_PROBABILITY = 2.0**-10
# Stands for the logarithm of 0. It is finite, as only a label never seen is infinitely strange.
_LOG_OF_ZERO = -1e300


def seeded_clone(estimator: Any, seed: int) -> Any:
    """An unfitted copy in which every unset ``random_state``, however nested, is the seed."""
    copy = clone(estimator)
    _seed_in_place(copy, seed)
    return copy


def seeded_splitter(cv: Any, seed: int) -> Any:
    """The folds as given; or, of a splitter that would shuffle at random, a seeded copy."""
    if hasattr(cv, "split") and getattr(cv, "random_state", seed) is None:
        cv = deepcopy(cv)
        _seed_in_place(cv, seed)
    return cv


def _seed_in_place(thing: Any, seed: int) -> None:
    """``get_params`` alone would miss a search's splitter, and the estimators in its grid."""
    if isinstance(thing, FrozenEstimator | type):
        return
    if hasattr(thing, "get_params"):
        settings = thing.get_params(deep=False)
        unset = [n for n, value in settings.items() if n.endswith("random_state") and value is None]
        if unset:
            thing.set_params(**dict.fromkeys(unset, seed))
        thing = settings
    elif hasattr(thing, "split") and getattr(thing, "random_state", seed) is None:
        thing.random_state = seed
    if isinstance(thing, dict | list | tuple):
        for part in thing.values() if isinstance(thing, dict) else thing:
            _seed_in_place(part, seed)


def last_step(estimator: Any, X: Any = None) -> tuple[Any, Any]:
    """The classifier at the end of any nest of pipelines, and the rows as it sees them.

    A pipeline forwards only scikit-learn's usual methods, and ``predict_set`` is not one.
    """
    while isinstance(estimator, Pipeline):
        if X is not None and len(estimator) > 1:
            X = estimator[:-1].transform(X)
        estimator = estimator[-1]
    return estimator, X


class WrapperMixin:
    """Tells scikit-learn that a wrapper takes whatever rows its ``estimator`` takes."""

    def __sklearn_tags__(self: Any) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        with suppress(AttributeError):  # None, or a hand-written model, has no tags.
            if self.estimator is not None:
                inner, own = get_tags(self.estimator).input_tags, tags.input_tags
                own.sparse, own.allow_nan = inner.sparse, inner.allow_nan
        return tags


def refuse_pairwise_scores(classifier: Any, X: Any) -> None:
    """Raise if a fitted classifier's decision function has a column for each pair of classes.

    Three classes have three pairs, and a wrapper hides the setting, so see which way of reading
    the columns gives the classifier's own predictions.
    """
    n_classes = len(classifier.classes_)
    if n_classes < 3 or not hasattr(classifier, "decision_function"):
        return
    votes = np.asarray(classifier.decision_function(X))
    pairwise = n_classes > 3 and votes.shape[1:] == (n_classes * (n_classes - 1) // 2,)
    if votes.shape[1:] == (3,) == (n_classes,) and hasattr(classifier, "predict"):
        wins = np.sign(votes) @ [[1, -1, 0], [1, 0, -1], [0, 1, -1]]
        readings = np.asarray(classifier.classes_)[[votes.argmax(axis=1), wins.argmax(axis=1)]]
        as_classes, as_pairs = (readings == classifier.predict(X)).mean(axis=1)
        # Agreement need not be perfect, as three classes can beat each other in turn.
        pairwise = as_pairs > max(as_classes, 0.9)
    if pairwise:
        raise ValueError(
            f"{type(classifier).__name__} scores each pair of classes (one against one), and "
            "tcmlib needs a score for each class. Use decision_function_shape='ovr'."
        )


def scores_by_label(classifier: Any, X: Any, *, rank_small: bool = True) -> Floats:
    """How strange each of a fitted classifier's labels would be for each row.

    That is 1 − probability; else the best rival's lead in ``decision_function``; else 0 for
    the predicted label and 1 for the others. With ``rank_small``, a probability under a
    thousandth adds the logarithm of how far under it is, which keeps small ones in order.
    """
    if hasattr(classifier, "predict_proba"):
        probabilities = np.asarray(classifier.predict_proba(X), dtype=np.float64)
        scores = 1 - probabilities
        if rank_small:
            logs = _log_probabilities(classifier, X, probabilities)
            scores += np.maximum(np.log(_SMALL_PROBABILITY) - logs, 0)
    elif hasattr(classifier, "decision_function"):
        votes = np.asarray(classifier.decision_function(X), dtype=np.float64)
        if votes.ndim == 1:
            votes = np.column_stack([np.zeros_like(votes), votes])
        second, best = np.sort(votes, axis=1)[:, -2:].T[..., None]
        scores = np.where(votes == best, second, best) - votes
    else:
        predicted = np.asarray(classifier.predict(X))
        scores = (predicted[:, None] != classifier.classes_).astype(np.float64)
    if scores.shape[1:] != (len(classifier.classes_),) or np.isnan(scores).any():
        raise ValueError(
            f"{type(classifier).__name__} must give one number for each class, and no NaN."
        )
    return scores


def _log_probabilities(classifier: Any, X: Any, probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        logs = np.log(np.maximum(probabilities, 0))
        underflowed = probabilities == 0
        if underflowed.any() and hasattr(classifier, "predict_log_proba"):
            logs[underflowed] = np.asarray(classifier.predict_log_proba(X))[underflowed]
    return np.maximum(logs, _LOG_OF_ZERO)


def check_scores_readable(classifier: Any, X: Any) -> None:
    """Raise if :func:`scores_by_label` would misread a fitted classifier."""
    if not hasattr(classifier, "predict_proba"):
        refuse_pairwise_scores(classifier, X)
