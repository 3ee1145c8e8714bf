"""The offline study's units of work: one pass of one machine over one dataset."""

from typing import Any

import numpy as np

from tcmlib._core.types import Floats, Ints
from tcmlib.measures import MEASURES
from tcmlib.online import online_p_values
from tcmlib.tcm import TCMClassifier


def cross_validate_once(tcm: TCMClassifier, X: Floats, y: Ints, folds: Ints) -> dict[str, Floats]:
    """Test each fold. The p-values at τ = 0 and 1 give both kinds of machine at once."""
    low, high = np.empty((2, len(y), 2))
    tau = np.empty((len(y), 1))
    for fold in np.unique(folds):
        tested = folds == fold
        tcm.fit(X[~tested], y[~tested])
        low[tested], high[tested] = tcm.predict_p_bounds(X[tested])
        tau[tested, 0] = tcm.draw_tau(X[tested])
    return {"randomized": low + tau * (high - low), "non_randomized": high}


def offline_pass(
    X: Floats,
    y: Ints,
    folds: Ints,
    seed: int,
    measure: str,
    shuffle: bool = False,
    **parameters: Any,
) -> dict[str, Floats]:
    """One repeat of one machine.

    ``shuffle`` is for a measure that heeds the order of the rows: some tables are sorted by class.
    """
    order = np.random.default_rng(seed).permutation(len(y)) if shuffle else np.arange(len(y))
    tcm = TCMClassifier(MEASURES[measure](**parameters), random_state=seed)
    p_values = cross_validate_once(tcm, X[order], y[order], folds[order])
    return {kind: p[np.argsort(order)] for kind, p in p_values.items()}


def online_pass(
    X: Floats, y: Ints, n_initial: int, seed: int, measure: str, **parameters: Any
) -> dict[str, Floats]:
    """Shuffle the rows, predict each from all before it, and keep the true label's p-value."""
    order = np.random.default_rng(seed).permutation(len(y))
    tcm = TCMClassifier(MEASURES[measure](**parameters), random_state=seed)
    p = online_p_values(tcm, X[order], y[order], n_initial)
    return {"p": np.choose(y[order][n_initial:], p.T)}
