"""The k-nearest-neighbour measure. Its fast path is in ``_fast.knn``."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from tcmlib._core.distances import METRICS, distances
from tcmlib._core.ratios import mean_distance, ratios
from tcmlib._core.types import Floats, Labels
from tcmlib.measures.base import Measure


@dataclass(eq=False, repr=False)
class KNNMeasure(Measure):
    """Distance to the nearest rows of the same label, over that to the nearest of other labels.

    Each side is the mean over k neighbours, or over all there are. A row with no other of
    its label scores ∞; 0/0 is 1.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number k of neighbours on each side.
    metric : str, default="euclidean"
        Also "manhattan", "chebyshev", "cosine", "hamming" and a few more of SciPy's, which
        take a slower path.

    Examples
    --------
    >>> KNNMeasure(n_neighbors=1)([[0], [1], [5], [7]], ["a", "a", "b", "b"]).round(2)
    array([0.2 , 0.25, 0.5 , 0.33])
    """

    n_neighbors: int = 3
    metric: str = "euclidean"

    def nonconformity(self, X: Floats, y: Labels) -> Floats:
        """Score every row of a bag by the definition."""
        distance = distances(X, X, self.metric)
        np.fill_diagonal(distance, np.inf)  # A row is not its own neighbour.
        same_label = y[:, None] == y
        same = np.sort(np.where(same_label, distance, np.inf))[:, : self.n_neighbors]
        other = np.sort(np.where(same_label, np.inf, distance))[:, : self.n_neighbors]
        return ratios(mean_distance(same), mean_distance(other))

    def _check(self, n_rows: int) -> None:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        if self.metric not in METRICS:
            raise ValueError(
                f"metric must be one of {', '.join(sorted(METRICS))}; got {self.metric!r}."
            )
