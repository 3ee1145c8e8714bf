"""Scores from any classifier, on rows that it has not seen."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logsumexp
from sklearn.model_selection import StratifiedKFold, check_cv

from tcmlib._core.types import Floats, Ints, Labels

# In order of preference: probabilities round to 0 and 1, which ties the rows that matter most.
SCORING_METHODS = ["decision_function", "predict_log_proba", "predict_proba"]
_DEFAULT_FOLDS = 5


def score_rows(scorer: Any, X: Any, classes: Labels) -> Floats:
    """The log-odds of the second class, or of each of several against the rest."""
    method = next(name for name in SCORING_METHODS if hasattr(scorer, name))
    with np.errstate(divide="ignore"):
        output = np.asarray(getattr(scorer, method)(X), dtype=float)
        if method == "predict_proba":
            output = np.log(output)
    return log_odds(output, scorer.classes_, classes)


def log_odds(output: Floats, known: Labels, classes: Labels) -> Floats:
    """Scores from a decision function or log-likelihoods, with a column for each known class."""
    if output.ndim == 1:
        output = np.column_stack([np.zeros(len(output)), output])
    # A fold may lack a rare class, for which it then has no evidence.
    evidence = np.full((len(output), len(classes)), -np.inf)
    evidence[:, pd.Index(classes).get_indexer(known)] = output
    if len(classes) == 2:
        return evidence[:, 1] - evidence[:, 0]
    rest = np.column_stack(
        [logsumexp(np.delete(evidence, k, axis=1), axis=1) for k in range(len(classes))]
    )
    # Two infinite likelihoods are a tie.
    return np.subtract(evidence, rest, out=np.zeros_like(rest), where=evidence != rest)


def folds(cv: Any, X: Any, y: Labels, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """Training and scoring rows for the paper's method."""
    if cv is None or isinstance(cv, Integral):
        labels, sizes = np.unique(y, return_counts=True)
        if sizes.min() < 2:
            raise ValueError(
                f"Class {labels.tolist()[sizes.argmin()]!r} has 1 sample, too few to score out of "
                "fold. Add rows, or leave estimator and cv at None."
            )
        n_folds = min(_DEFAULT_FOLDS, sizes.min()) if cv is None else cv
        cv = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    return check_cv(cv, y, classifier=True).split(X, y)


def holdout(cv: Any, X: Any, y: Labels, seed: int) -> tuple[Ints, Ints]:
    """Training and calibration rows for a certificate, which is about one fitted scorer."""
    if cv is None or isinstance(cv, Integral):
        parts = 2 if cv is None else int(cv)
        if parts < 2:
            raise ValueError(f"cv must be at least 2; got {cv}.")
        # Stratifying would make the calibration rows depend on each other. Training on a longer
        # prefix, until it holds every class, does not: it never looks at the rows that remain.
        order = np.random.default_rng(seed).permutation(len(y))
        first_seen = np.unique(y[order], return_index=True)[1]
        n_train = max(len(y) - len(y) // parts, first_seen.max() + 1)
        splits = [(order[:n_train], order[n_train:])]
    else:
        splits = list(check_cv(cv, y, classifier=True).split(X, y))
    if len(splits) != 1:
        raise ValueError(
            f"With delta, cv must give one split, not {len(splits)}: a certificate is about one "
            "fitted scorer. Try ShuffleSplit(n_splits=1, test_size=0.5)."
        )
    train, held_out = (np.arange(len(y))[rows] for rows in splits[0])
    if not len(held_out):
        raise ValueError("No rows are left to certify with once the scorer has seen every class.")
    if np.isin(held_out, train).any() or len(np.unique(held_out)) < len(held_out):
        raise ValueError("With delta, calibration rows must be distinct and not used for training.")
    return train, held_out


def row_keys(X: Any) -> Floats:
    """Numbers that identify each row of whatever a scorer accepts: numbers, text or both."""
    if sparse.issparse(X):
        return np.asarray(X @ np.random.default_rng(0).random((X.shape[1], 2)))
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    cells = cells.reshape(len(cells), -1)
    if cells.dtype.kind in "biuf":
        return cells.astype(float)
    return np.frompyfunc(_cell_key, 1, 1)(cells).astype(float)


def _cell_key(cell: Any) -> float:
    return float(cell if isinstance(cell, Real | np.bool_) else crc32(str(cell).encode()))
