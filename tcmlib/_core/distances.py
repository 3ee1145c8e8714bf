"""Distances between rows, measured directly."""

import numpy as np
from scipy.spatial.distance import cdist

from tcmlib._core.types import Floats

# SciPy's metrics that depend on the pair alone, with scikit-learn's spellings.
METRICS = {"l1": "cityblock", "l2": "euclidean", "manhattan": "cityblock"} | {
    name: name
    for name in (
        "braycurtis",
        "canberra",
        "chebyshev",
        "cityblock",
        "correlation",
        "cosine",
        "euclidean",
        "hamming",
        "jaccard",
        "sqeuclidean",
    )
}


def distances(A: Floats, B: Floats, metric: str) -> Floats:
    """Every distance from a row of A to a row of B, measured directly."""
    result = cdist(A, B, METRICS[metric])
    if np.isnan(result).any():
        raise ValueError(f"The {metric} distance is undefined for some rows, such as all zeros.")
    return result


def few_rows(X: Floats) -> Floats:
    """At most 64 evenly spaced rows: enough to tell roughly where the data lies, and its scale."""
    return X[:: len(X) // 64 + 1]


def rough_centre(X: Floats) -> Floats:
    """A middling value from each column. Less this, a constant column is exactly 0."""
    sample = np.sort(few_rows(X), axis=0)
    return sample[len(sample) // 2]
