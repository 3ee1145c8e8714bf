"""The comparison paper's study: TCM against ROC isometrics, after a projection by LDA."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import product
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import check_scalar

from tcmlib._core.levels import check_fractions
from tcmlib._core.types import Bools, Floats
from tcmlib.datasets import CHALLENGE_DATASETS, is_downloaded
from tcmlib.datasets import COMPARISON_PAPER_DATASETS as DATASETS
from tcmlib.experiments._engine.cases import Dataset, Parameters, with_parameters
from tcmlib.experiments._engine.claims import Verdict
from tcmlib.experiments._engine.names import BUILT_IN, blaming, chosen, gather, is_pair, load_named
from tcmlib.experiments._engine.output import read_selected
from tcmlib.experiments._engine.ranking import Ranking
from tcmlib.experiments._engine.runner import Runner
from tcmlib.experiments._engine.study import Study
from tcmlib.experiments._engine.tables import Table, title_of
from tcmlib.experiments._engine.units import Arrays, Unit
from tcmlib.experiments.comparison import _tables, _tally, _units
from tcmlib.experiments.comparison._claims import Evidence, bayes_claim, claim
from tcmlib.experiments.comparison._figures import draw_cases, draw_unclassified
from tcmlib.experiments.comparison._units import METHODS, PROTOCOLS
from tcmlib.roc import KNNScorer

MEASURES = ("knn", "nb")
DELTA = 0.1
_PAPERS_GRID = {"n_neighbors": list(range(1, 11))}


@dataclass
class ComparisonStudy(Study):
    """The comparison paper's experiment. Work is done when first asked for, and cached on disk.

    Parameters
    ----------
    datasets : str or list, optional
        Any of :data:`tcmlib.datasets.DATASETS`, and pairs ``(name, (X, y))``. The default is the
        paper's ten; with ridge or your own measure or scorer, its six small ones. A challenge set
        is used in full once it has been downloaded. Until then gina has no results, and the other
        three are their training parts. Of c > 2 classes, LDA keeps c − 1 columns, the rarest class
        counts as positive, and Table 5 and Fig. 2 look along the first column.
    protocol : {"paper", "per_fold", "transductive"}, default="paper"
        LDA is fitted on all rows with their labels, on each training fold, or on each extended
        bag. ROC isometrics have no such bag: under the last, their hull is built from rows that
        are projected and scored out of fold.
    measure : {"knn", "nb", "ridge"}, (name, measure) or "file.py:name", default="knn"
        The TCM's measure, which sees the projected rows.
    presets : list of float, default=(0.95, 0.96, 0.97, 0.98, 0.99)
        The preset performances.
    n_repeats : int, optional
        Repeats of 10-fold cross-validation. The default is five, and two on the challenge sets.
    seed : int, default=0
        Fixes the folds and every random choice.
    n_neighbors : int or dict, optional
        k, for all datasets or by name. The default is what :meth:`select` gives with seed 0.
    download : bool, default=False
        Fetch the full challenge sets from OpenML.
    runner : Runner, optional
        Where the work is done.
    scorer : classifier, (name, classifier) or "file.py:name", optional
        What ROC isometrics score the projected rows with. The default is Gaussian naive Bayes if
        the measure is "nb", and otherwise the paper's k-NN.
    grids : dict, optional
        The parameters to try, as ``GridSearchCV`` takes them, under the measure's name, under
        "scorer", or for ``n_neighbors`` under "knn". See :meth:`parameters`.

    Examples
    --------
    >>> study = ComparisonStudy("sonar", presets=[0.9], n_repeats=1)
    >>> study.results()[["method", "performance"]].round(1)
      method  performance
    0    tcm          0.9
    1    roc          0.9
    """

    datasets: Any = None
    protocol: str = "paper"
    measure: Any = "knn"
    presets: Any = (0.95, 0.96, 0.97, 0.98, 0.99)
    n_repeats: int | None = None
    seed: int = 0
    n_neighbors: int | Mapping[str, int] | None = None
    download: bool = False
    runner: Runner | None = None
    _: KW_ONLY
    scorer: Any = None
    grids: Any = None

    def __post_init__(self) -> None:
        [self.measure] = self._settle([self.measure], [*MEASURES, "ridge"], "scorer")
        if isinstance(self.scorer, str):
            self.scorer = load_named(self.scorer)
        elif self.scorer is not None and not is_pair(self.scorer):
            self.scorer = type(self.scorer).__name__, self.scorer
        default = [n for n in DATASETS if not (self._own and n in CHALLENGE_DATASETS)]
        known = [*DATASETS, *BUILT_IN["dataset"]]
        self.datasets, self._own_datasets = gather(
            "dataset", self.datasets or default, known, self._own_datasets, _units.own_rows
        )
        chosen("protocol", [self.protocol], PROTOCOLS)
        self.presets = tuple(np.unique(check_fractions(self.presets, "A preset")).tolist())
        if not self.presets or self.presets[0] == 0 or self.presets[-1] == 1:
            raise ValueError(f"Give one or more presets above 0 and below 1; got {self.presets}.")
        if isinstance(self.n_neighbors, Mapping):
            chosen("dataset in n_neighbors:", self.n_neighbors, [*known, *self._own_datasets])
        for parameters in self._candidates("knn"):
            chosen("parameter of knn:", parameters, _PAPERS_GRID)
        for name in self.available if self._own else ():
            if "tcm" in self._own:
                self._try_out(self.measure, name, self._line(name), self._candidates(self.measure))
            if "roc" in self._own:
                with blaming(f"The scorer {self.scorer[0]!r} on {name}"):
                    grid = self._candidates("scorer") or [{}]
                    first, *_ = (with_parameters(self.scorer[1], one) for one in grid)
                    self._here(Unit(_units.first_hull, data=self._line(name), scorer=first))

    @property
    def _own(self) -> dict[str, str]:
        """The names of what stands in for the paper's classifiers, in "tcm" and in "roc"."""
        own = {} if self.measure in MEASURES else {"tcm": title_of(self.measure)}
        return own | ({} if self.scorer is None else {"roc": self.scorer[0]})

    def _source(self, dataset: str) -> str:
        is_full = dataset in CHALLENGE_DATASETS and (self.download or is_downloaded(dataset))
        return "openml" if is_full else "local"

    @property
    def available(self) -> tuple[str, ...]:
        """The datasets that have results: all but gina, until it is downloaded."""
        return tuple(n for n in self.datasets if n != "gina" or self._source(n) == "openml")

    def _line(self, dataset: str) -> Dataset:
        """The rows after the paper's projection."""
        data = self._data(dataset)
        if (key := ("line", data.digest)) not in self._done:
            self._done[key] = Dataset(
                self._here(Unit(_units.project_all, data=data))["rows"], data.y
            )
        return self._done[key]

    def positions(self, dataset: str) -> Floats:
        """Where the paper's projection, fitted on all rows, puts each row."""
        return self._line(dataset).X[:, 0].copy()

    def _repeats(self, dataset: str) -> int:
        return self.n_repeats or (2 if dataset in CHALLENGE_DATASETS else 5)

    def _job(self, function: Any, dataset: str, **arguments: Any) -> list[Unit]:
        is_projected = arguments.get("protocol", "paper") == "paper"
        data = self._line(dataset) if is_projected else self._data(dataset)
        return self._repeated(function, data, self._repeats(dataset), **arguments)

    def accuracy(self) -> pd.DataFrame:
        """The accuracy of plain k-NN, with a row for each dataset and a column for each k."""
        ks = [one["n_neighbors"] for one in self._candidates("knn", _PAPERS_GRID)]
        jobs = {
            name: self._job(_units.knn_accuracy, name, protocol=self.protocol, ks=ks)
            for name in self.available
        }
        done = self._run(jobs, "comparison: accuracy").values()
        means = [np.mean([output["accuracy"] for output in outputs], axis=0) for outputs in done]
        return pd.DataFrame(means, pd.Index(jobs, name="dataset"), pd.Index(ks, name="k"), float)

    def select(self) -> dict[str, int]:
        """Choose each k as the paper does: the most accurate (then least) after its projection."""
        accuracy = self.vary(protocol="paper").accuracy().round(12)
        return {name: int(own.idxmax()) for name, own in accuracy.iterrows()}

    def k(self, dataset: str) -> int:
        """The number of neighbours used on a dataset, whatever the protocol."""
        given = self.n_neighbors
        k = given.get(dataset) if isinstance(given, Mapping) else given
        if k is not None:
            return int(check_scalar(k, "n_neighbors", Integral, min_val=1))
        shipped = read_selected("comparison").get(dataset)
        if shipped and shipped["rows"] == len(self._data(dataset).y) and "knn" not in self.grids:
            return shipped["n_neighbors"]
        return self.vary(datasets=dataset, seed=0, n_repeats=None).select()[dataset]

    def parameters(self, dataset: str, name: str) -> Parameters:
        """What the paper's rule chooses for a measure, or for "scorer": the first most accurate.

        That is after the paper's projection. A measure predicts the label of largest p-value.
        """
        chosen("measure", [name], ["knn", self.measure, "scorer"])
        if name == "knn":
            return {"n_neighbors": self.k(dataset)}
        jobs, grid = {}, self._candidates(name)
        for place, one in enumerate(grid):
            if name == "scorer":
                model = with_parameters(self.scorer[1], one)
                jobs[place] = self._job(_units.scorer_votes, dataset, scorer=model)
            else:
                model = with_parameters(self._measure(name), one)
                jobs[place] = self._tcm_job(dataset, "paper", model, by_class=False)
        right = [
            sum(np.sum(own["p"].argmax(axis=1) == self._data(dataset).codes) for own in outputs)
            for outputs in self._run(jobs, "comparison: grid search").values()
        ]
        return grid[np.argmax(right)] if grid else {}

    def _tcm_job(self, dataset: str, protocol: str, measure: Any, by_class: bool) -> list[Unit]:
        arguments = {"protocol": protocol, "measure": measure, "by_class": by_class}
        return self._job(_units.tcm_p_values, dataset, **arguments)

    def _scorer(self, dataset: str) -> Any:
        if self.scorer is not None:
            return with_parameters(self.scorer[1], self.parameters(dataset, "scorer"))
        return (
            GaussianNB() if self.measure == "nb" else KNNScorer(self.k(dataset), count_copies=False)
        )

    def _method_job(self, dataset: str, method: str) -> list[Unit]:
        if method == "selection":
            scorer = self.scorer and self._scorer(dataset)
            data, arguments = self._data(dataset), {"scorer": scorer, "presets": self.presets}
            return self._repeated(_units.selection_lists, data, self._repeats(dataset), **arguments)
        if method.startswith("tcm"):
            parameters = self.parameters(dataset, self.measure)
            measure = with_parameters(self._measure(self.measure), parameters)
            return self._tcm_job(dataset, self.protocol, measure, method == "tcm_by_class")
        target = {"presets": self.presets, "delta": None if method == "roc" else DELTA}
        scorer = self._scorer(dataset)
        return self._job(_units.roc_sets, dataset, protocol=self.protocol, scorer=scorer, **target)

    def _methods(self, asked: Any) -> tuple[str, ...]:
        methods = chosen("method", asked or METHODS, [*METHODS, "selection"])
        if "selection" in methods and self.protocol == "paper":
            raise ValueError(
                "Selection sees no test label, and under the paper's protocol its rivals do. "
                "Compare them with protocol='transductive' or 'per_fold'."
            )
        return methods

    def _outputs(
        self, datasets: Iterable[str], methods: Iterable[str], repeat: int | None = None
    ) -> dict[tuple[str, str], list[Arrays]]:
        """What each repeat gave, or one. The largest datasets start first."""
        names = sorted(datasets, key=lambda name: -len(self._data(name).y))
        jobs = {(name, m): self._method_job(name, m) for name in names for m in methods}
        if repeat is not None:
            jobs = {pair: [job[repeat % len(job)]] for pair, job in jobs.items()}
        return self._run(jobs, f"comparison: {self.measure}, {self.protocol}")

    def sets(self, dataset: str, method: str) -> Bools:
        """One method's prediction sets, of shape (repeat, row, class, preset)."""
        outputs = self._outputs([dataset], self._methods([method]))
        return _tally.sets_of(outputs[dataset, method], self.presets)

    def _results(self, datasets: Iterable[str], methods: Any, repeat: Any = None) -> pd.DataFrame:
        """A dataset that is not available has rows too, with no values."""
        methods = self._methods(methods)
        blocks = {
            (name, method): {"dataset": name, "method": method, "preset": self.presets}
            for name in datasets
            for method in methods
        }
        for pair, outputs in self._outputs(self.available, methods, repeat).items():
            blocks[pair] |= _tally.rates(self._data(pair[0]), outputs, self.presets)
        return _tally.stack(blocks.values(), _tally.RATES)

    def results(self, methods: Any = ("tcm", "roc"), *, repeat: int | None = None) -> pd.DataFrame:
        """The rates of each dataset, method and preset, as fractions.

        Parameters
        ----------
        methods : str or list of str, default=("tcm", "roc")
            Also "tcm_by_class", which is class-conditional, and "roc_certified", at δ = 0.1.
            None gives those four. "selection" is conformal selection, judged as ROC isometrics
            are. It needs a protocol other than "paper", and is the same under both: kernel ridge
            on the features with no split, or your scorer after LDA with one.
        repeat : int, optional
            One repeat alone, instead of all pooled. A dataset with fewer repeats starts over.

        Returns
        -------
        DataFrame
            performance
                For a TCM, the share of sets with the true label. For ROC isometrics, the share of
                classified rows that are right. ``judged_rows`` is the number it is taken over.
            negative, positive, difference
                The same among rows that have (TCM) or are given (ROC) each class, over
                ``negative_rows`` and ``positive_rows``; and the second less the first.
            efficiency, accuracy
                The share of all ``rows`` given exactly one label, and of those, the share right.
            negative_reached, positive_reached
                ROC only: the share of folds in which that class's preset was within reach.
            draw_std
                ROC only: the standard deviation of the performance when the random choices
                between thresholds are made ten times, on the same folds.
        """
        return self._results(self.available, methods, repeat)

    def false_shares(self, methods: Any = ("tcm", "roc")) -> pd.DataFrame:
        """What conformal selection promises, for any of the methods of :meth:`results`.

        There is a row for each dataset, method, preset and ``label``. ``false_share`` is the share
        of wrong rows among those given that label, averaged over the test folds, with 0 for a fold
        that has none. ``precision`` is pooled over the folds. Selection is judged on its lists,
        and the others on their single labels.
        """
        methods = self._methods(methods)
        done, frames = self._outputs(self.available, methods), {}
        for name, method in product(self.available, methods):
            data, outputs = self._data(name), done[name, method]
            folds = self._folds(data, len(outputs))
            frames[name, method] = _tally.false_shares(data, outputs, folds, self.presets)
        return pd.concat(frames, names=["dataset", "method", "preset", "label"]).reset_index()

    def _overlap(self, datasets: Iterable[str], repeat: int | None = None) -> pd.DataFrame:
        blocks = {name: {"dataset": name, "preset": self.presets} for name in datasets}
        done = self._outputs(self.available, ["tcm", "roc"], repeat)
        for name in self.available:
            left = (_tally.left_by(done[name, method], self.presets) for method in ("tcm", "roc"))
            blocks[name] |= _tally.overlaps(self._line(name), *left)
        return _tally.stack(blocks.values(), _tally.OVERLAPS)

    def overlap(self, *, repeat: int | None = None) -> pd.DataFrame:
        """How far both methods leave the same rows unclassified, for each dataset and preset.

        ``rows`` is the smaller of their two counts. ``identical`` and ``approximate`` are the
        shares of those that the other method leaves too, or that are near one it leaves.
        ``tcm_inside`` and ``roc_inside`` are the shares of each method's unclassified rows that
        lie between the lowest positive row and the highest negative one.
        """
        return self._overlap(self.available, repeat)

    def unclassified(self, dataset: str, repeat: int | None = 0) -> pd.DataFrame:
        """Each row's position and label at each preset, and whether each method leaves it.

        :class:`~tcmlib.widgets.AbstentionExplorer` takes it. By default it is the first repeat;
        None gives all, with a column ``repeat``.
        """
        done = self._outputs([dataset], ["tcm", "roc"])
        left = {pair[1]: _tally.left_by(outputs, self.presets) for pair, outputs in done.items()}
        return _tally.unclassified(dataset, self._line(dataset), left, self.presets, repeat)

    def table(self, name: int | str, beside: Iterable[Self] = ()) -> Table:
        """One table, in percentages. Your own measure and scorer have rows below the paper's.

        Parameters
        ----------
        name : int or str
            1 to 6 for the paper's. Beyond them: "selection" (the accuracy of each k), "remedies"
            (the class-conditional TCM and certified ROC), "protocols" (all three, on the sets
            that are not from the challenge) and "naive_bayes".
        beside : list of ComparisonStudy, optional
            Variations with further measures or scorers of your own, whose rows are added.
        """
        [name] = chosen("table", str(name), _tables.TITLES)
        return _tables.build(name, self, list(beside))

    def ranking(self, methods: Any = ("tcm", "roc"), beside: Iterable[Self] = ()) -> Ranking:
        """Rank the methods of :meth:`table` by efficiency. They do not promise the same thing."""
        results = _tables.side_by_side(self, list(beside), self._methods(methods))
        scores = 100 * results.pivot_table("efficiency", "dataset", "method", sort=False).dropna()
        return Ranking(
            scores, "Efficiency in %, averaged over the presets", name="comparison_ranks"
        )

    def figure1(self, dataset: str = "heart") -> Any:
        """The paper's Fig. 1, on the hull of the study's scorer: a preset for each of three cases.

        Each panel names its case. A hull as poor as spect's has no case 1.
        """
        return draw_cases(self._line(dataset), self._scorer(dataset))

    def figure2(self, dataset: str = "heart") -> Any:
        """The paper's Fig. 2, with a pair of lanes for each of this study's presets."""
        return draw_unclassified(self.unclassified(dataset), self._own)

    def verdicts(self, measures: Iterable[str] = MEASURES) -> list[Verdict]:
        """Decide the paper's claims about these measures, on its own datasets and grid alone."""
        datasets, verdicts = [name for name in self.available if name in DATASETS], []
        for measure, claims in {"knn": claim, "nb": bayes_claim}.items():
            if not datasets or measure not in measures:
                verdicts += claims.judge(None)
                continue
            paper = self.vary(datasets=datasets, measure=measure, scorer=None, grids=None)
            pooled, *repeats = (
                Evidence(
                    paper.results(repeat=r), paper.overlap(repeat=r) if measure == "knn" else None
                )
                for r in [None, *range(max(map(self._repeats, datasets)))]
            )
            verdicts += claims.judge(pooled, repeats)
        return verdicts
