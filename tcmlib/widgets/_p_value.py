"""Move a test point among labelled points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from traitlets import Float, validate

from tcmlib._core.levels import check_fraction
from tcmlib._core.types import Floats
from tcmlib.measures import KNNMeasure
from tcmlib.tcm import TCMClassifier
from tcmlib.widgets._explorer import Explorer, keep_on_stops
from tcmlib.widgets._inputs import packed, stops_with
from tcmlib.widgets._plane import SIGNIFICANCE_STOPS, Plane, grid_points, on_grid, stops_kept

# Every score at every place goes into the page.
MAX_ROWS = 30
MAX_PLACES = 2000


class PValueExplorer(Explorer):
    """Move a test point, and watch the scores, its p-values and its prediction set change.

    The p-values are not randomised, so each is a count of scores over ``n + 1``.

    Parameters
    ----------
    X : array-like of shape (n, 2)
        At most 30 points.
    y : array-like of shape (n,)
        Their labels, of two or three classes.
    measure : Measure or callable, optional
        The nonconformity measure. The default is ``KNNMeasure(n_neighbors=1)``.
    point : pair of float, optional
        Where the test point starts. The default is the mean of ``X``.
    significance : float, default=0.2
        Where the slider starts.
    step : float, optional
        The test point moves over the multiples of this, at most 2,000 places in all.
    class_names : list of str, optional
        What to call the classes, in the order of their sorted labels.

    Attributes
    ----------
    x, y, significance : float
        The present values of the controls.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 0], [3, 2], [4, 2]], ["a", "a", "b", "b"]
    >>> explorer = PValueExplorer(X, y, point=(1.2, 1), step=1)
    >>> explorer.x, explorer.y
    (1.0, 1.0)
    """

    x = Float().tag(sync=True)
    y = Float().tag(sync=True)
    significance = Float().tag(sync=True)
    _on_stops = validate("x", "y", "significance")(keep_on_stops)

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        measure: Any = None,
        *,
        point: Sequence[float] | None = None,
        significance: float = 0.2,
        step: float | None = None,
        class_names: Sequence[str] | None = None,
    ) -> None:
        check_fraction(significance, "significance")
        plane = Plane(X, y, class_names)
        n = len(plane.X)
        if n > MAX_ROWS:
            raise ValueError(f"The figure can show the scores of {MAX_ROWS} points; got {n}.")
        measure = KNNMeasure(n_neighbors=1) if measure is None else measure
        start = plane.X.mean(axis=0) if point is None else np.asarray(point, dtype=float)
        xs, ys = _round_grid(*plane.window(start), step)
        places = grid_points(xs, ys)

        # P-values do not depend on the level; this one is never too small for the rows.
        tcm = TCMClassifier(measure, significance=0.5).fit(plane.X, plane.y)
        p = tcm.predict_p(places, tau=1.0)
        bag_labels = [np.append(plane.codes, code) for code in range(len(plane.classes))]
        scores = np.array(
            [[measure(np.vstack([plane.X, at]), codes) for codes in bag_labels] for at in places]
        )
        levels = stops_with(significance, SIGNIFICANCE_STOPS)
        data = {
            "plane": plane.describe(xs, ys),
            "scores": np.frompyfunc(_three_digits, 1, 1)(on_grid(scores, xs)).tolist(),
            "p": packed(on_grid(p, xs)),
            "counts": np.rint(on_grid(p, xs) * (n + 1)).astype(int).tolist(),
            "kept": stops_kept(p, levels, xs),
        }
        super().__init__(
            ["plane.js", "p_value.js"],
            data,
            x=(start[0], xs),
            y=(start[1], ys),
            significance=(significance, levels),
        )


def _round_grid(low: Floats, high: Floats, step: float | None) -> tuple[Floats, Floats]:
    """Multiples of the step that cover the window, so that a worked example's point is one."""
    if step is None:
        rough = (high - low).max() / 40
        steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 2.5, 5, 10])
        step = steps[steps >= rough][0]
    if not step > 0:
        raise ValueError(f"step must be positive; got {step}.")
    first, last = np.floor(low / step), np.ceil(high / step)
    if (places := np.prod(last - first + 1)) > MAX_PLACES:
        raise ValueError(f"step={step} gives {places:.0f} places; the most is {MAX_PLACES}.")
    xs, ys = (np.round(np.arange(a, b + 1) * step, 12) for a, b in zip(first, last, strict=True))
    return xs, ys


def _three_digits(score: float) -> float | str:
    """JSON has no infinity, so spell it as JavaScript's ``Number`` reads it."""
    return float(f"{score:.3g}") if np.isfinite(score) else str(score).replace("inf", "Infinity")
