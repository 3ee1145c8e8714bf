"""Scores that are one distance over another, shared by TCM-kNN, ROC-kNN and the centroid."""

import numpy as np

from tcmlib._core.compiled import compiled
from tcmlib._core.types import Floats, Ints


@compiled
def ratio(near: float, far: float) -> float:
    """``near / far``, where 0/0 is 1, x/0 is ∞, and ∞ over anything is ∞."""
    if far == 0:
        return 1.0 if near == 0 else np.inf
    return near if near == np.inf else near / far


@compiled
def ratios(near: Floats, far: Floats) -> Floats:
    """:func:`ratio` of two vectors."""
    return np.array([ratio(near[row], far[row]) for row in range(len(near))])


def mean_distance(nearest: Floats) -> Floats:
    """The mean along the last axis of the distances that exist; ∞ if none does."""
    present = np.isfinite(nearest)
    counts = present.sum(axis=-1)
    totals = np.where(present, nearest, 0).sum(axis=-1)
    return np.divide(totals, counts, out=np.full(totals.shape, np.inf), where=counts > 0)


def split_sides(nearest: Floats, codes: Ints) -> Floats:
    """From neighbours by class to shape (n, 2, k): those with the row's label, and the others."""
    n_rows, _, k = nearest.shape
    own = (np.arange(n_rows), codes)
    others = nearest.copy()
    others[own] = np.inf
    return np.stack([nearest[own], np.sort(others.reshape(n_rows, -1), axis=1)[:, :k]], axis=1)


def side_scores(sides: Floats) -> Floats:
    """The k-NN nonconformity of each row, from :func:`split_sides`."""
    return ratios(mean_distance(sides[:, 0]), mean_distance(sides[:, 1]))


def label_scores(nearest: Floats) -> Floats:
    """The k-NN nonconformity of each row under each label, of shape (n, n_classes)."""
    n_rows, n_classes, _ = nearest.shape
    tried = (np.full(n_rows, code) for code in range(n_classes))
    return np.column_stack([side_scores(split_sides(nearest, codes)) for codes in tried])
