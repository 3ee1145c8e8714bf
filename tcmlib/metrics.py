"""How good prediction sets are.

``sets`` is boolean, of shape (n_rows, n_classes), as ``predict_set`` returns it. With a last
axis of significance levels, a rate has one value a level. ``classes`` names the columns; it
may be left out when every class occurs in ``y_true``. All rates are fractions.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from tcmlib._core.estimators import last_step
from tcmlib._core.levels import check_fractions, prediction_sets
from tcmlib._core.types import Bools, Labels

__all__ = [
    "calibration_deviation",
    "calibration_table",
    "certain_rate",
    "class_precision",
    "class_summary",
    "efficiency",
    "empty_rate",
    "error_rate",
    "mean_set_size",
    "performance",
    "prediction_sets",
    "set_scorer",
    "set_summary",
    "uncertain_rate",
]


def _check_sets(sets: ArrayLike) -> Bools:
    array = np.asarray(sets)
    if array.ndim not in (2, 3) or (array.dtype != bool and not np.isin(array, (0, 1)).all()):
        raise ValueError(
            "sets must be boolean, of shape (n_rows, n_classes), as predict_set returns them. "
            "prediction_sets makes them from p-values."
        )
    return array.astype(bool, copy=False)


def _classes(y_true: ArrayLike, classes: ArrayLike | None) -> Labels:
    return np.unique(np.asarray(y_true)) if classes is None else np.asarray(classes)


def _holds_truth(y_true: ArrayLike, sets: ArrayLike, classes: ArrayLike | None) -> Bools:
    labels, array, columns = column_or_1d(y_true), _check_sets(sets), _classes(y_true, classes)
    if len(labels) != len(array):
        raise ValueError(f"There are {len(labels)} labels for {len(array)} sets.")
    if len(columns) != array.shape[1]:
        raise ValueError(
            f"The sets have {array.shape[1]} columns, but the classes are {columns.tolist()}. "
            "Pass classes=model.classes_."
        )
    codes = pd.Index(columns).get_indexer(labels)
    if (codes < 0).all():
        raise ValueError(f"No label in y_true is one of the classes {columns.tolist()}.")
    # No set holds a label that the classifier does not know.
    holds = array[np.arange(len(array)), codes]
    holds[codes < 0] = False
    return holds


def _sizes(sets: ArrayLike) -> Any:
    return _check_sets(sets).sum(axis=1)


def _share(hits: Bools, among: Bools) -> Any:
    with np.errstate(invalid="ignore"):
        return (hits & among).sum(axis=0) / among.sum(axis=0)


def error_rate(y_true: ArrayLike, sets: ArrayLike, classes: ArrayLike | None = None) -> Any:
    """The share of sets without the true label. An empty set is an error."""
    return (~_holds_truth(y_true, sets, classes)).mean(axis=0)


def certain_rate(sets: ArrayLike) -> Any:
    """The share of sets with exactly one label, right or wrong."""
    return (_sizes(sets) == 1).mean(axis=0)


def uncertain_rate(sets: ArrayLike) -> Any:
    """The share of sets with several labels."""
    return (_sizes(sets) > 1).mean(axis=0)


def empty_rate(sets: ArrayLike) -> Any:
    """The share of sets with no label."""
    return (_sizes(sets) == 0).mean(axis=0)


def mean_set_size(sets: ArrayLike) -> Any:
    """The mean number of labels in a set."""
    return _sizes(sets).mean(axis=0)


def efficiency(sets: ArrayLike) -> Any:
    """The share of rows classified: the comparison paper's name for :func:`certain_rate`."""
    return certain_rate(sets)


def performance(y_true: ArrayLike, sets: ArrayLike, classes: ArrayLike | None = None) -> Any:
    """Accuracy among the rows given exactly one label; NaN if there are none.

    ROC isometrics preset this. A TCM presets :func:`error_rate`, over all rows.
    """
    return _share(_holds_truth(y_true, sets, classes), _sizes(sets) == 1)


def _one_level(sets: ArrayLike) -> Bools:
    array = _check_sets(sets)
    if array.ndim == 3:
        raise ValueError("Give the sets of one significance level, or use calibration_table.")
    return array


def class_precision(
    y_true: ArrayLike, sets: ArrayLike, classes: ArrayLike | None = None
) -> pd.Series:
    """For each class, accuracy among the rows given that label alone; NaN if there are none."""
    array = _one_level(sets)
    right = _holds_truth(y_true, array, classes)[:, None]
    alone = array & (_sizes(array) == 1)[:, None]
    index = pd.Index(_classes(y_true, classes), name="class")
    return pd.Series(_share(right, alone), index=index, name="precision")


def _outcomes(y_true: ArrayLike, sets: Bools, classes: ArrayLike | None) -> dict[str, Any]:
    sizes = _sizes(sets)
    return {
        "error": ~_holds_truth(y_true, sets, classes),
        "certain": sizes == 1,
        "uncertain": sizes > 1,
        "empty": sizes == 0,
        "mean_size": sizes,
    }


def set_summary(y_true: ArrayLike, sets: ArrayLike, classes: ArrayLike | None = None) -> pd.Series:
    """The ``error``, ``certain``, ``uncertain`` and ``empty`` rates, and ``mean_size``."""
    return pd.DataFrame(_outcomes(y_true, _one_level(sets), classes)).mean()


def class_summary(
    y_true: ArrayLike, sets: ArrayLike, classes: ArrayLike | None = None
) -> pd.DataFrame:
    """:func:`set_summary` within each true class, one row a class."""
    outcomes = pd.DataFrame(_outcomes(y_true, _one_level(sets), classes))
    return outcomes.groupby(column_or_1d(y_true)).mean().rename_axis("class")


def calibration_table(
    y_true: ArrayLike,
    p_values: ArrayLike,
    classes: ArrayLike | None = None,
    significance: ArrayLike | None = None,
    forced: bool = False,
) -> pd.DataFrame:
    """:func:`set_summary` at each level, one row a level: by default 0, 0.01, … 0.50."""
    levels = np.arange(51) / 100 if significance is None else np.atleast_1d(significance)
    outcomes = _outcomes(y_true, prediction_sets(p_values, levels, forced), classes)
    rates = {name: values.mean(axis=0) for name, values in outcomes.items()}
    return pd.DataFrame(rates, index=pd.Index(levels, name="significance"))


def calibration_deviation(
    y_true: ArrayLike,
    p_values: ArrayLike,
    classes: ArrayLike | None = None,
    significance: ArrayLike | None = None,
) -> float:
    """The mean gap between the error rate and ε over the levels of :func:`calibration_table`."""
    errors = calibration_table(y_true, p_values, classes, significance)["error"]
    return float(np.abs(errors.to_numpy() - errors.index.to_numpy()).mean())


_SCORES = {
    "error": lambda y, sets, classes: -error_rate(y, sets, classes),
    "certain": lambda y, sets, classes: certain_rate(sets),
    "uncertain": lambda y, sets, classes: -uncertain_rate(sets),
    "empty": lambda y, sets, classes: -empty_rate(sets),
    "mean_size": lambda y, sets, classes: -mean_set_size(sets),
    "performance": performance,
}


def _score(name: str, levels: ArrayLike | None, model: Any, X: Any, y: ArrayLike) -> float:
    model, X = last_step(model, X)
    sets = model.predict_set(X) if levels is None else model.predict_set(X, levels)
    return float(np.mean(_SCORES[name](y, sets, model.classes_)))


def set_scorer(name: str, significance: ArrayLike | None = None) -> Any:
    """A ``scoring=`` argument for ``GridSearchCV`` and ``cross_val_score``.

    Parameters
    ----------
    name : {"certain", "performance", "error", "uncertain", "empty", "mean_size"}
        The last four are negated, since scikit-learn maximises.
    significance : float or list of float, optional
        The level, or levels to average over. The default is the classifier's own.
    """
    if name not in _SCORES:
        raise ValueError(f"No scorer is named {name!r}. Choose from: {', '.join(_SCORES)}.")
    if significance is not None:
        check_fractions(significance, "significance")
    return partial(_score, name, significance)
