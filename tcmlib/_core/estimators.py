"""Using any scikit-learn classifier as a source of nonconformity scores."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from tcmlib._core.types import Floats


def seeded_clone(estimator: Any, seed: int) -> Any:
    """An unfitted copy in which every unset ``random_state``, however nested, is the seed."""
    copy = clone(estimator)
    settings = copy.get_params()
    unset = [name for name in settings if name.endswith("random_state") and settings[name] is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


def last_step(estimator: Any, X: Any = None) -> tuple[Any, Any]:
    """The classifier at the end of any nest of pipelines, and the rows as it sees them.

    A pipeline forwards only scikit-learn's usual methods, and ``predict_set`` is not one.
    """
    while isinstance(estimator, Pipeline):
        if X is not None and len(estimator) > 1:
            X = estimator[:-1].transform(X)
        estimator = estimator[-1]
    return estimator, X


def scores_by_label(classifier: Any, X: Any) -> Floats:
    """How strange each of a fitted classifier's labels would be for each row.

    That is 1 − probability; else the best rival's lead in ``decision_function``; else 0 for
    the predicted label and 1 for the others.
    """
    if hasattr(classifier, "predict_proba"):
        scores = 1 - np.asarray(classifier.predict_proba(X), dtype=np.float64)
    elif hasattr(classifier, "decision_function"):
        votes = np.asarray(classifier.decision_function(X), dtype=np.float64)
        if votes.ndim == 1:
            votes = np.column_stack([np.zeros_like(votes), votes])
        second, best = np.sort(votes, axis=1)[:, -2:].T[..., None]
        scores = np.where(votes == best, second, best) - votes
    else:
        scores = (classifier.predict(X)[:, None] != classifier.classes_).astype(np.float64)
    if scores.shape[1] != len(classifier.classes_) or np.isnan(scores).any():
        raise ValueError(
            f"{type(classifier).__name__} must give one number for each class, and no NaN."
        )
    return scores
