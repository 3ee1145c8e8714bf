"""An order of the rows that depends on the bag alone."""

from collections.abc import Callable

import numpy as np

from tcmlib._core.randomness import Hashes, hash_rows
from tcmlib._core.types import Floats, Ints, Labels
from tcmlib.measures._classes import encode

_LOW_HALF = np.uint64(2**32 - 1)


def row_keys(X: Floats, codes: Ints | int) -> Hashes:
    """Sort keys, equal for identical examples. Rounding noise changes only the low half."""
    coarse, exact = hash_rows(X, codes, rounded=True), hash_rows(X, codes, rounded=False)
    return (coarse & ~_LOW_HALF) | (exact & _LOW_HALF)


def in_canonical_order(score: Callable[[Floats, Labels], Floats], X: Floats, y: Labels) -> Floats:
    """Make any scoring blind to row order: sort the bag, and let identical rows share a mean."""
    keys = row_keys(X, encode(y))
    order, groups = np.argsort(keys), encode(keys)
    totals = np.bincount(groups[order], weights=score(X[order], y[order]))
    return (totals / np.bincount(groups))[groups]
