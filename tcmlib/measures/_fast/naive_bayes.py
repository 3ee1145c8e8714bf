"""The naive Bayes measure's fast path.

A new row changes its own class's means and variances by a closed formula, and other classes
only where they rest on the variance floor. That bounds the sway of each training row: how far
its score can move. Only rows within their sway of the new row's score are scored again.
"""

from typing import NamedTuple

import numpy as np

from tcmlib._core.compiled import compiled
from tcmlib._core.ranks import ROUNDING
from tcmlib._core.types import Bools, Floats, Ints
from tcmlib.measures._fast.moments import LOST_IN_ROUNDING, MomentBag, lead_of_rivals
from tcmlib.measures.naive_bayes import floored

# A weight that changes by more than this share would loosen the bound for every column.
_LARGE_CHANGE = 1 / 32


class _Gaussians(NamedTuple):
    """A class's log joint density is offset − misfit, and misfit is Σ weight × (x − mean)²."""

    means: Floats
    weights: Floats
    offsets: Floats


class _Training(NamedTuple):
    """The training rows before any new row joins them. The last three are class by row."""

    rows: Floats
    columns: Floats
    codes: Ints
    gaussians: _Gaussians
    scores: Floats
    misfit: Floats
    root_misfit: Floats
    harmless_sway: Floats


def _gaussians(means: Floats, squares: Floats, counts: Ints, overall: Floats) -> _Gaussians:
    variances = floored(squares / counts[:, None], overall)
    return _Gaussians(means, 0.5 / variances, np.log(counts) - np.log(variances).sum(axis=-1) / 2)


@compiled(fastmath={"reassoc", "contract"})
def _misfit(rows: Floats, chosen: Ints, mean: Floats, weight: Floats) -> Floats:
    """Expanding the square into a matrix product would cancel badly at the variance floor."""
    misfit = np.empty(len(chosen))
    for place, row in enumerate(chosen):
        total = 0.0
        for feature in range(len(mean)):
            total += weight[feature] * (rows[row, feature] - mean[feature]) ** 2
        misfit[place] = total
    return misfit


@compiled(fastmath={"contract"})
def _add_sway(
    sway: Floats, training: _Training, code: int, mean: Floats, weight: Floats, offset: float
) -> None:
    """Add a bound on the change in one class's log density, as its Gaussian becomes this one.

    With u = x − old mean and a step δ in the mean, the misfit changes by
    Σ (w′ − w) u² − 2 Σ w′ δ u + Σ w′ δ². Cauchy and Schwarz bound the middle sum.
    """
    before = training.gaussians
    bound = np.zeros(len(sway))
    stretch = cross = 0.0
    constant = abs(offset - before.offsets[code]) + ROUNDING
    for feature in range(len(mean)):
        old_mean, old_weight = before.means[code, feature], before.weights[code, feature]
        change = abs(weight[feature] - old_weight)
        shift = weight[feature] * (mean[feature] - old_mean) ** 2
        constant += shift
        cross += shift * (weight[feature] / old_weight)
        if change <= _LARGE_CHANGE * old_weight:
            stretch = max(stretch, change / old_weight)
        else:
            values = training.columns[feature]
            for row in range(len(sway)):
                bound[row] += change * (values[row] - old_mean) ** 2
    stretch, cross = stretch + ROUNDING, 2 * np.sqrt(cross)
    misfit, root = training.misfit[code], training.root_misfit[code]
    harmless = training.harmless_sway[code]
    for row in range(len(sway)):
        total = bound[row] + stretch * misfit[row] + cross * root[row] + constant
        sway[row] += 0.0 if total <= harmless[row] else total


@compiled
def _rank_near(
    training: _Training, counted: Bools, after: _Gaussians, low: Floats, high: Floats
) -> Ints:
    """Rank each new row, given the Gaussians of its extended bag and its band of ties."""
    n_classes, n_rows = training.misfit.shape
    ranks = np.empty((len(low), 2), np.intp)
    places, is_near, scores = np.empty(n_rows, np.intp), np.empty(n_rows, np.bool_), training.scores
    for query in range(len(low)):
        means, weights, offsets = after.means[query], after.weights[query], after.offsets[query]
        sway = np.zeros(n_rows)
        for code in range(n_classes):
            _add_sway(sway, training, code, means[code], weights[code], offsets[code])
        above = n_near = 0
        lo, hi = low[query], high[query]
        for row in range(n_rows):
            over, under = scores[row] - sway[row] > hi, scores[row] + sway[row] < lo
            above += counted[row] & over
            is_near[row] = counted[row] & ~(over | under)
        for row in range(n_rows):  # Apart, so that the loop above is vectorised.
            if is_near[row]:
                places[n_near] = row
                n_near += 1
        # Loops, as numba takes seconds to compile one assignment of an array.
        log_joint, codes = np.empty((n_classes, 1, n_near)), np.empty(n_near, np.intp)
        for code in range(n_classes):
            misfit = _misfit(training.rows, places[:n_near], means[code], weights[code])
            for near in range(n_near):
                log_joint[code, 0, near] = offsets[code] - misfit[near]
                codes[near] = training.codes[places[near]]
        at_least = above + 1
        for score in lead_of_rivals(log_joint, codes, np.True_)[0]:
            above += score > hi
            at_least += score >= lo
        ranks[query, 0], ranks[query, 1] = above, at_least
    return ranks


def _log_odds(log_joint: Floats, codes: Ints) -> Floats:
    """The scores of rows whose log joint densities are given class by row."""
    return lead_of_rivals(np.ascontiguousarray(log_joint[:, None]), codes, True)[0]


class NaiveBayesBag(MomentBag):
    """Keeps each class's means and variances."""

    def _tabulate(self) -> _Training:
        rows, everyone = self.X - self.origin, np.arange(len(self.X))
        overall = self.total_squares() / len(rows)
        means, weights, offsets = gaussians = _gaussians(
            self.means, self.squares, self.counts, overall
        )
        misfit = np.array(
            [_misfit(rows, everyone, *pair) for pair in zip(means, weights, strict=True)]
        )
        log_joint = offsets[:, None] - misfit
        scores = _log_odds(log_joint, self.codes)
        # A class that stays this far behind a row's other rivals has no part in its score.
        is_own = self.codes == np.arange(len(means))[:, None]
        best_rival = np.where(is_own, -np.inf, log_joint).max(axis=0)
        harmless = np.where(is_own, 0.0, best_rival - log_joint - LOST_IN_ROUNDING)
        return _Training(
            rows, rows.T.copy(), self.codes, gaussians, scores, misfit, np.sqrt(misfit), harmless
        )

    def _block_size(self) -> int:
        return 2**14 // self.means.size + 1  # A new row has its own copy of every mean.

    def _rank_block(self, X_new: Floats, class_conditional: bool) -> Ints:
        new = (X_new - self.origin)[:, None]
        gap, overall = new - self.means, self.extended_variances(new)
        ranks = np.empty((len(new), len(self.classes), 2), np.intp)
        for code, joins in enumerate(np.eye(len(self.classes), dtype=np.intp)):
            counts = self.counts + joins
            step = gap * (joins / counts)[:, None]
            squares = self.squares + self.counts[:, None] * step * gap
            after = _gaussians(self.means + step, squares, counts, overall)
            log_joint = after.offsets - (after.weights * (new - after.means) ** 2).sum(axis=2)
            own_scores = _log_odds(log_joint.T, np.full(len(new), code))
            band = self.measure._tie_band(own_scores[:, None])
            counted = (self.codes == code) | (not class_conditional)
            ranks[:, code] = _rank_near(self._tables(), counted, after, *band)
        return ranks
