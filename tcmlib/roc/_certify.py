"""Certify precision by exact binomial tests in a fixed sequence with several starts.

The tests go down the calibration rows from the best score, one row at a time. The strictest
thresholds accept too few rows to pass, and a single early error can fail them, so there are
several starts: at the numbers of rows where 0, 2, 8, 26, … errors would first pass. They depend on
the preset, the risk and the number of rows, never on a score or a label. Each has an equal part
of the risk. A run of tests ends at its first failure and loses its part; one that reaches the next
start adds that start's part to its own. (Compare Learn then Test, arXiv:2110.01052.)

The starts are ranks rather than fixed thresholds, and precision need not rise with the score, so
here is why the tests are exact. Break ties at random, which makes true precision continuous in the
threshold. Call a threshold bad if its precision is at most the preset, and let the start after n
rows lie at the score of row n + 1. If that score is bad then, given it, the n rows above it are
independent draws with a bad precision, and pass with at most the start's part of the risk.
Otherwise it lies in a good stretch, whose ends have exactly the preset precision. So have the rows
above the stretch, and hence those inside it. Given the numbers of both, which settle the starts
that fall inside, the test at the lower end is an exact binomial one at no more than those starts'
parts. Any first false certificate needs one of these events, and the parts add up to the risk.

A level carried from an earlier start does not spoil that count. To carry it into a good stretch, a
run must pass every test on the way, and so those in the bad stretch just above: an earlier false
certificate, which is counted already. Before the first, a stretch holds only its own starts' parts.

The argument takes the tie-break to be independent of the rows. Here it is seeded from their counts,
so that a fit can be repeated. With tied scores, the guarantee therefore also rests on the generator
giving unrelated orders for different counts, which the tests check by simulation only.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.special import bdtr
from scipy.stats import nbinom

from tcmlib._core.types import Bools, Floats, Ints
from tcmlib.roc._hull import Ranking

# Tripling keeps the starts few, as each takes a part of the risk. Sixteen outlast any dataset.
_ERRORS_AT_START = 3 ** np.arange(16) - 1
# The sizes that a forecast tries, as multiples of the present one.
_GROWTH = 1.02 ** np.arange(1, 500)


@lru_cache(maxsize=256)
def _plans(preset: float, risk: float) -> Floats:
    """Row k holds the starts of the plan that has k + 1 of them, and then infinity."""
    n_starts = np.arange(1, len(_ERRORS_AT_START) + 1)[:, None]
    right = nbinom.isf(risk / n_starts, _ERRORS_AT_START + 1, 1 - preset) + 1
    return np.where(np.tri(len(n_starts)), right + _ERRORS_AT_START, np.inf)


def plan_starts(preset: float, risk: float, typical_rows: Floats | float) -> Floats:
    """As many starts as fit within the rows of a typical class, and always the first."""
    plans = _plans(preset, risk)
    return plans[np.searchsorted(plans.diagonal()[1:], typical_rows, side="right")]


def _running_errors(ranking: Ranking) -> Ints:
    """The wrong rows among the best 0, 1, 2, … rows, with ties in random order."""
    counts = np.column_stack([np.diff(ranking.wrong), np.diff(ranking.right)])
    is_wrong = np.repeat(np.tile([1, 0], len(counts)), counts.ravel())
    if counts.all(axis=1).any():
        tie = np.repeat(np.arange(len(counts)), counts.sum(axis=1))
        # Seeded by the counts: the same rows get the same answer, in whatever order they come.
        rng = np.random.default_rng([len(tie), int(is_wrong @ (tie + 1))])
        is_wrong = is_wrong[np.argsort(tie + rng.random(len(tie)) / 2)]
    return np.append(0, np.cumsum(is_wrong))


def certified_cuts(ranking: Ranking, preset: float, risk: float, n_classes: int) -> Bools:
    """Which cuts pass. With probability 1 − risk, all that do have the preset precision."""
    errors = _running_errors(ranking)
    starts = plan_starts(preset, risk, (ranking.n_own + ranking.n_others) / n_classes)
    part = risk / np.isfinite(starts).sum()
    passed = np.zeros(len(errors), dtype=bool)
    level = 0.0
    last = len(errors) - 1
    for start, end in pairwise([*starts[starts < last].astype(int), last]):
        level += part
        # A right row only lowers the p-value, so a run can fail only at its start or at an error.
        tested = start + np.append(0, 1 + np.flatnonzero(np.diff(errors[start : end + 1])))
        failed = tested[bdtr(errors[tested], tested, 1 - preset) > level]
        if len(failed):
            end, level = failed[0] - 1, 0.0
        passed[start + 1 : end + 1] = True  # A start lies at the score of the row after it.
    return passed[ranking.accepted(slice(None))]


def fewest_accepted(preset: float, risk: float) -> int:
    """No threshold that accepts fewer rows than this can pass."""
    return int(_plans(preset, risk)[0, 0]) + 1


def rows_needed(ranking: Ranking, preset: float, risk: float, n_classes: int) -> float:
    """How many calibration rows would pass, if they kept the proportions of those at hand.

    Infinite if no cut is far enough above the preset.
    """
    n_rows = ranking.n_own + ranking.n_others
    sizes = np.ceil(n_rows * _GROWTH)
    accepted = (plan_starts(preset, risk, sizes / n_classes) + 1) * n_rows / sizes[:, None]
    errors = np.interp(accepted, ranking.accepted(slice(None)), ranking.wrong, right=np.inf)
    passes = errors * sizes[:, None] / n_rows <= _ERRORS_AT_START
    return float(sizes[passes.any(axis=1)].min(initial=np.inf))
