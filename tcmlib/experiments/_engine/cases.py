"""What a study runs: labelled rows, and the candidates of a grid."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from tcmlib._core.types import Floats, Labels
from tcmlib.experiments._engine.fingerprint import Fingerprint
from tcmlib.measures.base import as_measure

Parameters = dict[str, Any]

N_FOLDS = 10
# Enough for three test rows a fold, and for the on-line pass to get beyond its first twenty.
_LEAST_ROWS = 30
# A class of five rows is missing from a training fold in under one repeat in 10,000.
LEAST_CLASS_ROWS = 5


class Dataset:
    """Labelled rows, hashed once. ``codes`` are the labels' positions in ``classes``."""

    def __init__(self, X: Floats, y: Labels) -> None:
        self.X, self.y = X, y
        self.classes, self.codes, self.counts = np.unique(
            y, return_inverse=True, return_counts=True
        )
        self.positive = 1 if len(self.classes) == 2 else int(self.counts.argmin())
        self.digest = Fingerprint([X, self.codes, self.classes.tolist()]).digest


def own_dataset(pair: Any) -> Dataset:
    """Check a user's rows, and copy them, so that a later edit cannot slip past their hash."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(f"give it as (X, y), and not as a {type(pair).__name__}.")
    X, y = check_X_y(*pair, dtype=np.float64, order="C", copy=True, ensure_min_samples=_LEAST_ROWS)
    check_classification_targets(y)
    data = Dataset(X, y.copy())
    if np.count_nonzero(data.counts >= LEAST_CLASS_ROWS) < 2:
        raise ValueError(f"ten folds need two classes of at least {LEAST_CLASS_ROWS} rows each.")
    return data


def own_measure(measure: Any) -> Any:
    """Check a user's measure. A function stays one, so that a grid can set its keywords."""
    as_measure(measure)
    return measure


def with_parameters(thing: Any, parameters: Mapping[str, Any]) -> Any:
    """A copy of a measure or a scorer with these parameters, or a function with these keywords."""
    if isinstance(thing, BaseEstimator):
        return clone(thing).set_params(**parameters)
    return partial(thing, **parameters) if parameters else thing
