"""Is one method better than another, across datasets?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import ceil, log2
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare, wilcoxon

from tcmlib._core.levels import check_fraction
from tcmlib.experiments._engine.tables import Table, title_of


@dataclass(eq=False, repr=False)
class Ranking:
    """Mean ranks, Friedman's test, and Wilcoxon's tests of each pair with Holm's correction.

    Each dataset counts once: folds and repeats share their rows, and are no further evidence.
    Printing it says what the tests found, or that the datasets are too few to tell.

    Parameters
    ----------
    scores : DataFrame
        A row for each dataset, and a column for each of two or more methods.
    quantity : str, default="Score"
        What the scores are, for captions.
    lower_is_better : bool, default=False
        Whether the lowest score ranks first.
    level : float, default=0.05
        The chance allowed of finding any difference that is not there.
    name : str, default="ranks"
        The stem of its tables' names.

    Attributes
    ----------
    mean_ranks : Series
        From the best method down. The best on every dataset has 1.
    friedman_p : float
        For "all methods are alike". Of two methods, it is Wilcoxon's p-value.
    pairs : DataFrame
        ``better`` and ``worse`` by mean rank, ``p``, ``holm_p``, and whether the two ``differ``:
        that takes both ``friedman_p`` and ``holm_p`` to be at most ``level``.
    datasets_needed : int
        With fewer, no pair can differ, whatever the scores.
    """

    scores: pd.DataFrame
    quantity: str = "Score"
    lower_is_better: bool = False
    level: float = 0.05
    name: str = "ranks"

    def __post_init__(self) -> None:
        check_fraction(self.level, "level", strict=True)
        # Scores that are equal on paper must tie, and so must their differences.
        scores = self.scores.astype(float).round(9)
        if scores.empty or scores.shape[1] < 2 or scores.isna().any(axis=None):
            raise ValueError("Ranking needs two methods or more, with a score on every dataset.")
        ranks = scores.rank(axis=1, ascending=self.lower_is_better)
        self.mean_ranks = ranks.mean().sort_values(kind="stable")
        pairs = pd.DataFrame(combinations(self.mean_ranks.index, 2), columns=["better", "worse"])
        gaps = [(scores[a] - scores[b]).round(9) for a, b in pairs.to_numpy()]
        pairs["p"] = [wilcoxon(gap[gap != 0]).pvalue if gap.any() else 1.0 for gap in gaps]
        ascending = pairs["p"].sort_values()
        pairs["holm_p"] = (ascending * np.arange(len(pairs), 0, -1)).cummax().clip(upper=1)
        self.friedman_p = float(ascending.iloc[0])
        if len(pairs) > 1 and np.any(gaps):
            self.friedman_p = float(friedmanchisquare(*scores.to_numpy().T).pvalue)
        self.pairs = pairs.assign(differ=pairs["holm_p"].clip(self.friedman_p) <= self.level)
        # The least p-value that n datasets can give is 2 / 2ⁿ.
        self.datasets_needed = ceil(log2(2 * len(pairs) / self.level))

    def __repr__(self) -> str:
        n, k = self.scores.shape
        ranks = ", ".join(f"{title_of(name)} {rank:.2f}" for name, rank in self.mean_ranks.items())
        differing = self.pairs.loc[self.pairs["differ"], ["better", "worse"]].to_numpy()
        found = "; ".join(" beats ".join(map(title_of, pair)) for pair in differing)
        if n < self.datasets_needed:
            found = f"too few datasets to tell, as {k} methods need {self.datasets_needed}"
        return (
            f"Mean ranks over {n} dataset{'s' * (n > 1)}: {ranks}.\n"
            f"{'Friedman' if k > 2 else 'Wilcoxon'}'s test: p = {self.friedman_p:.2g}.\n"
            f"Pairs, at level {self.level:g}: {found or 'no two are shown to differ'}."
        )

    def table(self) -> Table:
        """The scores, above each method's mean rank."""
        scores = pd.concat([self.scores, self.mean_ranks.to_frame("Mean rank").T])
        frame = (
            scores.rename_axis(index="dataset", columns="method").stack().reset_index(name="value")
        )
        title = f"{self.quantity}. {'Lower' if self.lower_is_better else 'Higher'} is better"
        return Table(self.name, title, frame, ("dataset", "method"), ("method",), decimals=1)

    def pairs_table(self) -> Table:
        """The test of each pair. Its caption says what the tests found."""
        findings = " ".join(repr(self).splitlines()[1:])
        title = f"Wilcoxon's signed-rank test of each pair, with Holm's correction. {findings}"
        frame = self.pairs.assign(differ=np.where(self.pairs["differ"], "yes", "no"))
        return Table(f"{self.name}_pairs", title, frame, ("better", "worse"), decimals=3)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The longest runs of methods, in order of rank, of which no two differ."""
        differing = [set(pair) for pair in self.pairs[self.pairs["differ"]].to_numpy()[:, :2]]
        names = list(self.mean_ranks.index)
        runs = [names[start:end] for start, end in combinations(range(len(names) + 1), 2)]
        alike = [run for run in runs if run[1:] and not any(pair <= set(run) for pair in differing)]
        return [run for run in alike if not any(set(run) < set(other) for other in alike)]

    def figure(self) -> Any:
        """The critical-difference diagram: a bar joins each of :attr:`groups`."""
        import matplotlib.pyplot as plt

        from tcmlib.plots import PALETTE, STYLE, as_typed

        ranks, k = self.mean_ranks, len(self.mean_ranks)
        with plt.style.context([STYLE, {"axes.grid": False, "axes.titley": None}]):
            figure, ax = plt.subplots(figsize=(6.4, 1.5 + 0.16 * (k + len(self.groups))))
            for row, group in enumerate(self.groups, 1):
                ax.plot(ranks[[group[0], group[-1]]], [row, row], color=PALETTE["blue"], lw=4)
            for place, (name, rank) in enumerate(ranks.items()):
                depth = len(self.groups) + 1.5 + 2 * min(place, k - 1 - place)
                edge, side = (0.9, "right") if place < k / 2 else (k + 0.1, "left")
                ax.plot([rank, rank, edge], [0, depth, depth], color=PALETTE["grey"], lw=1)
                ax.text(
                    edge, depth, f" {as_typed(title_of(name))} {rank:.2f} ", ha=side, va="center"
                )
            ax.set(xlim=(0.9, k + 0.1), ylim=(len(self.groups) + k + 1.5, 0), yticks=[])
            ax.set(xticks=range(1, k + 1), title="Mean rank: 1 is best", frame_on=False)
            ax.axhline(0, color=PALETTE["black"])
            ax.xaxis.tick_top()
            too_few = "Too few datasets to tell. " * (len(self.scores) < self.datasets_needed)
            ax.set_xlabel(f"{too_few}A bar joins methods not shown to differ.", fontsize="small")
        return figure
