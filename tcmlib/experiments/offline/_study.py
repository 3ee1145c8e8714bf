"""The offline paper's experiments, as tables."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from tcmlib._core.types import Floats
from tcmlib.experiments._choices import chosen
from tcmlib.experiments._cross_validation import CrossValidatedP
from tcmlib.experiments._runner import Runner
from tcmlib.experiments._table import Table
from tcmlib.experiments._verdict import Verdict
from tcmlib.experiments.offline import _differences, _discussion
from tcmlib.experiments.offline._grid import GRIDS, describe
from tcmlib.experiments.offline._runs import Runs
from tcmlib.experiments.offline._verdicts import judge

_PAIR = ("dataset", "measure")


class OfflineStudy:
    """Six confidence machines on ten datasets, under repeated ten-fold cross-validation.

    Work is done when a method first needs it, and is cached on disk. Tables hold percentages, as
    the paper's do; p-values and :meth:`curves` are fractions.

    Parameters
    ----------
    datasets, measures : str or list of str, optional
        Narrow the study. A pair's numbers do not depend on which others are run.
    n_repeats : int, default=5
        Repeats of the cross-validation.
    seed : int, default=0
        Fixes the folds and τ.
    select : bool, default=False
        Redo the grid search, instead of reading its outcome from the package.
    runner : Runner, optional
        Where the work is done. By default in this process.

    Attributes
    ----------
    datasets, measures : tuple of str
        What is run, in the paper's order.

    Examples
    --------
    >>> study = OfflineStudy("sonar", ["knn", "nc"], n_repeats=1)
    >>> study.result("sonar", "knn").p.shape
    (1, 208, 2)
    >>> study.table1().beside_paper().columns.tolist()
    ['dataset', 'measure', 'deviation', 'deviation_paper']
    """

    def __init__(
        self,
        datasets: str | Iterable[str] | None = None,
        measures: str | Iterable[str] | None = None,
        *,
        n_repeats: int = 5,
        seed: int = 0,
        select: bool = False,
        runner: Runner | None = None,
    ) -> None:
        self._runs = Runs(datasets, measures, n_repeats, seed, select, runner or Runner())
        self.datasets, self.measures = self._runs.datasets, self._runs.measures

    def result(
        self, dataset: str, measure: str, *, randomized: bool = True, **parameters: Any
    ) -> CrossValidatedP:
        """One machine's p-values. Keywords replace the measure's selected parameters."""
        case = self._runs.case(dataset, measure, **parameters)
        machines = self._runs.cross_validate({measure: case}, measure)[measure]
        return machines.randomized if randomized else machines.non_randomized

    def online(self, dataset: str = "ionosphere") -> dict[str, Floats]:
        """For each measure, the true label's p-value at each step of one shuffled on-line pass."""
        return self._runs.online(dataset)

    def curves(self) -> pd.DataFrame:
        """Fig. 1 for every pair: the shares of each kind of set at ε = 0, 0.01, … 0.5."""
        curves = {pair: both.randomized.summary() for pair, both in self._runs.machines.items()}
        return pd.concat(curves, names=_PAIR).drop(columns="mean_size").reset_index()

    def table1(self) -> Table:
        """Table 1: the mean distance between the error rate and ε."""
        rows = [
            (*pair, 100 * both.randomized.deviation()) for pair, both in self._runs.machines.items()
        ]
        return Table(
            "offline_table1",
            "Table 1. Mean distance between the error rate and ε, in percentage points",
            pd.DataFrame(rows, columns=[*_PAIR, "deviation"]),
            keys=_PAIR,
            across=("measure",),
            tolerance=0.5,
        )

    def table2(self, dataset: str = "ionosphere") -> Table:
        """Table 2: wrong, certain and empty sets. The paper gives it for ionosphere alone."""
        chosen("dataset", dataset, self.datasets)
        parts = {}
        for measure in self.measures:
            result = self._runs.machines[dataset, measure].randomized
            shares = 100 * result.by_fold(_discussion.TABLE_LEVELS)[["error", "certain", "empty"]]
            parts[measure] = shares.groupby("significance").agg(["mean", "std"])[::-1]
        frame = pd.concat(parts, names=["measure", "epsilon"])
        frame.columns = ["_".join(names) for names in frame.columns]
        return Table(
            "offline_table2" if dataset == "ionosphere" else f"offline_table2_{dataset}",
            f"Table 2. Percentages on {dataset}: mean and standard deviation over the test folds",
            frame.reset_index(),
            keys=("measure", "epsilon"),
            tolerance=3,
        )

    def selected(self) -> Table:
        """The outcome of the model selection, which the paper does not print."""
        rows = [
            (*pair, describe(self._runs.parameters(*pair)))
            for pair in self._runs.pairs
            if pair[1] in GRIDS
        ]
        return Table(
            "offline_parameters",
            "The parameters that give the fewest uncertain sets for ε up to 0.2",
            pd.DataFrame(rows, columns=[*_PAIR, "parameters"]),
            keys=_PAIR,
            across=("measure",),
        )

    def conservative(self) -> Table:
        """How far below ε the non-randomised and the forced machines err."""
        title = "Error rate less ε, in points: its mean and maximum over ε = 0, 0.01, … 0.5"
        return Table("offline_conservative", title, _discussion.conservative(self._runs), _PAIR)

    def empty_sets(self) -> Table:
        """The levels at which uncertain sets end and empty sets start."""
        title = (
            "The ordinary classifier's error rate, and the ε at which uncertain sets fall below 1% "
            "and empty sets rise above 1%, all as percentages"
        )
        return Table("offline_empty_sets", title, _discussion.empty_sets(self._runs), _PAIR, (), 1)

    def online_errors(self, dataset: str = "ionosphere") -> Table:
        """On-line beside off-line errors."""
        title = f"Percentage of errors on {dataset}, off-line and in one on-line pass"
        frame = _discussion.online_errors(self._runs, dataset)
        return Table("offline_online", title, frame, ("measure", "epsilon"))

    def perceptron_order(self) -> Table:
        """The perceptron with the new row last, beside the one that is blind to order."""
        title = "The perceptron's deviation in points: all repeats pooled, and the average repeat"
        frame = _discussion.perceptron_order(self._runs)
        return Table("offline_perceptron_order", title, frame, ("dataset", "order"), ("order",))

    def centroid_variants(self) -> Table:
        """Table 1's centroid column again, with class means that leave the new row out."""
        title = "The centroid's deviation, with the new row in the class means and without it"
        frame = _differences.centroid_deviations(self._runs)
        return Table("offline_centroid_variants", title, frame, ("dataset",))

    def table2_variants(self) -> Table:
        """Table 2's certain predictions under other readings of the paper."""
        title = "Percentage of certain sets on ionosphere by ε, and the mean gap from the paper's"
        frame = _differences.variants_of_table2(self._runs)
        return Table("offline_table2_variants", title, frame, ("measure", "variant"), decimals=1)

    def verdicts(self) -> list[Verdict]:
        """A verdict on each of the paper's claims."""
        return judge(self._runs)
