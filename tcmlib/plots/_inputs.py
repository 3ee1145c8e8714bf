"""What every display does with its ``ax`` and ``estimator`` arguments."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from tcmlib._core.estimators import last_step


def axes_or_new(ax: Axes | None) -> Axes:
    """The caller's axes, or those of a new figure."""
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def fitted_last_step(estimator: Any, X: Any = None) -> tuple[Any, Any]:
    """A fitted classifier, out of any pipeline, and the rows as it sees them."""
    check_is_fitted(estimator)
    return last_step(estimator, X)
