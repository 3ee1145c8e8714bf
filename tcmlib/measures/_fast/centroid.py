"""The centroid measure's fast path.

A new row moves one mean by a small step, and so no distance by more than that step. Only
training rows whose scores were already close to the new row's can change sides, and only
those are scored again.
"""

import numpy as np
from scipy.spatial.distance import cdist

from tcmlib._core.compiled import compiled
from tcmlib._core.ranks import ROUNDING, SortedScores, tie_band
from tcmlib._core.ratios import ratio, ratios
from tcmlib._core.types import Floats, Ints
from tcmlib.measures._fast.moments import MomentBag
from tcmlib.measures.centroid import own_and_other


@compiled(fastmath={"reassoc", "contract"})
def _rank_window(
    rows: Floats,
    codes: Ints,
    distance: Floats,
    code: int,
    moved_means: Floats,
    negligible: Floats,
    pool: Ints,
    windows: Ints,
    low: Floats,
    high: Floats,
) -> Ints:
    """Rescore the pool's rows inside each window; those after it are surely above."""
    ranks = np.empty((len(moved_means), 2), np.intp)
    for query in range(len(moved_means)):
        start, stop = windows[0, query], windows[1, query]
        above = at_least = len(pool) - stop
        for row in pool[start:stop]:
            squared = 0.0
            for feature in range(rows.shape[1]):
                squared += (rows[row, feature] - moved_means[query, feature]) ** 2
            own, other = 0.0, np.inf
            for target in range(distance.shape[1]):
                length = np.sqrt(squared) if target == code else distance[row, target]
                length = length if length > negligible[query] else 0.0
                if target == codes[row]:
                    own = length
                else:
                    other = min(other, length)
            score = ratio(own, other)
            above += score > high[query]
            at_least += score >= low[query]
        ranks[query, 0], ranks[query, 1] = above, at_least + 1
    return ranks


class CentroidBag(MomentBag):
    """Keeps the training rows sorted by score."""

    def _tabulate(self) -> tuple[Floats, Floats, float, SortedScores]:
        rows = self.X - self.origin
        distance = cdist(rows, self.means)
        own, other = own_and_other(distance, self.codes)
        scores = SortedScores(ratios(own, other), self.codes, len(self.classes))
        return rows, distance, other.min(), scores

    def _block_size(self) -> int:
        return 2**18 // self.X.shape[1] + 1  # 2 MB of new rows, to stay in the cache.

    def _rank_block(self, X_new: Floats, class_conditional: bool) -> Ints:
        rows, distance, least_other, sorted_scores = self._tables()
        new = X_new - self.origin
        negligible = ROUNDING * np.sqrt(self.extended_variances(new).sum(axis=1))
        to_means = cdist(new, self.means)
        ranks = np.empty((len(new), len(self.classes), 2), np.intp)
        for code, (mean, count) in enumerate(zip(self.means, self.counts, strict=True)):
            step = to_means[:, code] / (count + 1)
            to_moved = to_means.copy()
            to_moved[:, code] = step * count
            to_moved[to_moved <= negligible[:, None]] = 0
            low, high = tie_band(ratios(*own_and_other(to_moved, np.full(len(new), code))))

            pool, scores = sorted_scores.pool(code, class_conditional)
            with np.errstate(divide="ignore", invalid="ignore"):
                sway = (step + 2 * negligible) * (1 + high) / least_other
                edges = np.where(np.isfinite(sway), [low - sway, high + sway], [[-1.0], [np.inf]])
            windows = np.searchsorted(scores, edges, "right")
            moved = mean + (new - mean) / (count + 1)
            ranks[:, code] = _rank_window(
                rows, self.codes, distance, code, moved, negligible, pool, windows, low, high
            )
        return ranks
