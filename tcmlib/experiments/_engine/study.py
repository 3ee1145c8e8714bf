"""What the two studies share: their settings, their data, and the running of their units."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from dataclasses import fields
from numbers import Integral
from types import MappingProxyType
from typing import Any, Self, TypeVar

from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_scalar

from tcmlib._core.folds import draw_folds, repeat_seed
from tcmlib._core.storage import STAMP, check_format
from tcmlib._core.types import Floats, Ints, Labels
from tcmlib.datasets import load_dataset
from tcmlib.experiments._engine.cases import (
    N_FOLDS,
    Dataset,
    Parameters,
    own_measure,
    with_parameters,
)
from tcmlib.experiments._engine.names import blaming, chosen, gather
from tcmlib.experiments._engine.runner import Runner
from tcmlib.experiments._engine.units import Arrays, Unit
from tcmlib.measures import ALL_MEASURES, MEASURES
from tcmlib.measures.base import as_measure
from tcmlib.tcm import TCMClassifier

Name = TypeVar("Name", bound=Hashable)

_FORMAT_VERSION = 2


def _first_answer(data: Dataset, measure: Any) -> dict[str, Floats]:
    return {"p": TCMClassifier(measure).fit(data.X[1:], data.y[1:]).predict_p(data.X[:1], 1)}


class Study:
    """The base of a dataclass whose fields are its settings."""

    datasets: Any
    n_repeats: Any
    seed: int
    runner: Runner | None
    grids: Any
    _own_datasets: Mapping[str, Dataset] = MappingProxyType({})
    _own_measures: Mapping[str, Any] = MappingProxyType({})

    def _settle(self, measures: Any, known: Iterable[str], *tunable: str) -> tuple[str, ...]:
        """Check the shared settings, and name the measures."""
        check_scalar(self.seed, "The seed", Integral, min_val=0)
        if self.n_repeats is not None:
            check_scalar(self.n_repeats, "n_repeats", Integral, min_val=1)
        self._done: dict[Hashable, Any] = getattr(self, "_done", {})
        names, self._own_measures = gather(
            "measure", measures, known, self._own_measures, own_measure
        )
        self.grids = dict(self.grids or {})
        chosen("measure in grids:", self.grids, [*known, *self._own_measures, *tunable])
        return names

    def vary(self, **changes: Any) -> Self:
        """The same study with some parameters changed. The two share finished work.

        Your own datasets and measures can now be given by their names alone.
        """
        study: Any = copy(self)
        study.__init__(**{f.name: getattr(self, f.name) for f in fields(study)} | changes)
        return study

    def data(self, dataset: str) -> tuple[Floats, Labels]:
        """A copy of the prepared features and labels of one dataset."""
        return self._data(dataset).X.copy(), self._data(dataset).y.copy()

    def _source(self, dataset: str) -> Any:
        return "local"

    def _data(self, dataset: str) -> Dataset:
        if dataset in self._own_datasets:
            return self._own_datasets[dataset]
        source = self._source(dataset)
        if (dataset, source) not in self._done:
            X, y = load_dataset(dataset, return_X_y=True, source=source)
            self._done[dataset, source] = Dataset(X, y)
        return self._done[dataset, source]

    def _measure(self, name: str) -> Any:
        own = self._own_measures
        return own[name] if name in own else (ALL_MEASURES | MEASURES)[name]()

    def _candidates(self, name: str, default: Any = None) -> list[Parameters]:
        """The parameters to try for a measure, or none if it is not tuned."""
        grid = self.grids.get(name, default)
        with blaming(f"The grid for {name!r}"):
            return list(ParameterGrid(grid)) if grid else []

    def _try_out(self, name: str, dataset: str, data: Dataset, grid: list[Parameters]) -> None:
        """Classify one row with a measure, so that a fault shows before the long work."""
        with blaming(f"The measure {name!r} on {dataset}"):
            measures = [with_parameters(self._measure(name), one) for one in grid or [{}]]
            for measure in measures:
                as_measure(measure)._check(len(data.y) - len(data.y) // N_FOLDS)
            self._here(Unit(_first_answer, data=data, measure=measures[0]))

    def _here(self, unit: Unit) -> Arrays:
        """Do a small unit in this process, once."""
        runner = Runner(cache=self.runner is None or self.runner.cache)
        return runner.run({0: unit}, memory=self._done)[0]

    def _folds(self, data: Dataset, n_repeats: int) -> Ints:
        if (key := ("folds", data.digest, self.seed, n_repeats)) not in self._done:
            self._done[key] = draw_folds(data.y, N_FOLDS, n_repeats, random_state=self.seed)
        return self._done[key]

    def _repeated(
        self, function: Callable[..., Any], data: Dataset, n_repeats: int, **arguments: Any
    ) -> list[Unit]:
        """A unit for each repeat of the cross-validation. Every method meets the same folds."""
        return [
            Unit(function, data=data, folds=folds, seed=repeat_seed(self.seed, repeat), **arguments)
            for repeat, folds in enumerate(self._folds(data, n_repeats))
        ]

    def _run(self, jobs: Mapping[Name, list[Unit]], description: str) -> dict[Name, list[Arrays]]:
        """Do these lists of units together, so that they share the workers."""
        units = {(name, n): unit for name, job in jobs.items() for n, unit in enumerate(job)}
        done = (self.runner or Runner()).run(units, description, self._done)
        return {name: [done[name, n] for n in range(len(job))] for name, job in jobs.items()}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), STAMP: _FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if check_format("study", state.pop(STAMP, 1), _FORMAT_VERSION) == 1:
            # Its settings give its results again. The offline study kept them one level down.
            settings = vars(state["_runs"]) if "_runs" in state else state
            own: Any = self
            own.__init__(**{f.name: settings[f.name] for f in fields(own) if f.name in settings})
        else:
            vars(self).update(state)
