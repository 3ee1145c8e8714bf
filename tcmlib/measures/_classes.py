"""A bag's rows by class: codes, means, and one class against the rest."""

from collections.abc import Callable

import numpy as np

from tcmlib._core.types import Floats, Ints, Labels


def encode(y: Labels) -> Ints:
    """Number the labels 0, 1, … in sorted order."""
    return np.unique(y, return_inverse=True)[1]


def class_means(X: Floats, codes: Ints, n_classes: int | None = None) -> Floats:
    """One row a class: the mean of its rows, or 0 if it has none."""
    members = codes == np.arange(n_classes or codes.max() + 1)[:, None]
    return members @ X / np.maximum(members.sum(axis=1), 1)[:, None]


def machine_classes(n_classes: int) -> range:
    """The class that each machine sets against the rest. Two classes need only one."""
    return range(1, 2) if n_classes == 2 else range(n_classes)


def signs_for(codes: Ints, positive: int) -> Floats:
    """+1 for the rows of one class, and −1 for the rest."""
    return np.where(codes == positive, 1.0, -1.0)


def one_against_rest(train: Callable[[Floats], Floats], y: Labels) -> Floats:
    """Extend a two-class scoring, a function of ±1 labels, by summing over the machines."""
    codes = encode(y)
    return np.sum([train(signs_for(codes, code)) for code in machine_classes(codes.max() + 1)], 0)
