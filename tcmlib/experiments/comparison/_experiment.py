"""Which units of work the study needs, and what they gave."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from tcmlib import metrics
from tcmlib._core.folds import draw_folds, repeat_seed
from tcmlib._core.levels import check_fractions
from tcmlib._core.types import Bools, Floats, Ints
from tcmlib.datasets import (
    CHALLENGE_DATASETS,
    COMPARISON_PAPER_DATASETS,
    DATASETS,
    PACKAGED_DATASETS,
    is_downloaded,
    load_dataset,
)
from tcmlib.experiments._choices import chosen
from tcmlib.experiments._reproduce import PROTOCOLS
from tcmlib.experiments._runner import Runner
from tcmlib.experiments._selected import read_selected
from tcmlib.experiments._unit import Arrays, Unit
from tcmlib.experiments.comparison import _units

MEASURES = ("knn", "nb")
METHODS = ("tcm", "roc", "tcm_by_class", "roc_certified")
PRESETS = (0.95, 0.96, 0.97, 0.98, 0.99)
N_FOLDS = 10
DELTA = 0.1


@dataclass
class _Memory:
    """What a study and its variations have loaded or computed."""

    data: dict[str, tuple[Floats, Ints]] = field(default_factory=dict)
    positions: dict[str, Floats] = field(default_factory=dict)
    selected: dict[str, int] = field(default_factory=dict)
    outputs: dict[tuple[Any, ...], list[Arrays]] = field(default_factory=dict)


@dataclass
class Experiment:
    """The settings of ``ComparisonStudy``, and the running of its units."""

    datasets: Any = None
    protocol: str = "paper"
    measure: str = "knn"
    presets: Any = PRESETS
    n_repeats: int | None = None
    seed: int = 0
    n_neighbors: int | Mapping[str, int] | None = None
    download: bool = False
    runner: Runner | None = None

    def __post_init__(self) -> None:
        known = COMPARISON_PAPER_DATASETS + (() if self.datasets is None else DATASETS)
        self.datasets = chosen("dataset", self.datasets, known)
        chosen("protocol", [self.protocol], PROTOCOLS)
        chosen("measure", [self.measure], MEASURES)
        self.presets = tuple(np.unique(check_fractions(self.presets, "A preset")).tolist())
        if not self.presets or self.presets[0] == 0 or self.presets[-1] == 1:
            raise ValueError(f"Give one or more presets above 0 and below 1; got {self.presets}.")
        check_scalar(self.seed, "The seed", Integral, min_val=0)
        if self.n_repeats is not None:
            check_scalar(self.n_repeats, "n_repeats", Integral, min_val=1)
        self._memory = _Memory()

    def vary(self, **changes: Any) -> Self:
        """The same study with some parameters changed. The two share finished work."""
        study = replace(self, **changes)
        if study.download == self.download:
            study._memory = self._memory
        return study

    def _is_full(self, dataset: str) -> bool:
        return dataset in CHALLENGE_DATASETS and (self.download or is_downloaded(dataset))

    @property
    def available(self) -> tuple[str, ...]:
        """The datasets that have results: all but gina, until it is downloaded."""
        return tuple(n for n in self.datasets if n in PACKAGED_DATASETS or self._is_full(n))

    def data(self, dataset: str) -> tuple[Floats, Ints]:
        """The prepared features and labels of one dataset."""
        if dataset not in self._memory.data:
            source: Any = "openml" if self._is_full(dataset) else "local"
            self._memory.data[dataset] = load_dataset(dataset, return_X_y=True, source=source)
        return self._memory.data[dataset]

    def positions(self, dataset: str) -> Floats:
        """Where the paper's projection, fitted on all rows, puts each row."""
        self._project([dataset])
        return self._memory.positions[dataset]

    def _project(self, datasets: Iterable[str]) -> None:
        new = {name: self.data(name) for name in datasets if name not in self._memory.positions}
        units = {name: Unit(_units.project_all, X=X, y=y) for name, (X, y) in new.items()}
        for name, output in self._compute(units, "LDA").items():
            self._memory.positions[name] = output["positions"]

    def k(self, dataset: str) -> int:
        """The number of neighbours used on a dataset, whatever the protocol."""
        given = self.n_neighbors
        k = given.get(dataset) if isinstance(given, Mapping) else given
        if k is not None:
            return int(check_scalar(k, "n_neighbors", Integral, min_val=1))
        selected = self._memory.selected
        if dataset not in selected:
            shipped = read_selected("comparison").get(dataset)
            if shipped and shipped["rows"] == len(self.data(dataset)[1]):
                selected[dataset] = shipped["n_neighbors"]
            else:
                selected |= self.vary(datasets=dataset, seed=0, n_repeats=None).select()
        return selected[dataset]

    def accuracy(self) -> pd.DataFrame:
        """The accuracy of plain k-NN, with a row for each dataset and a column for each k."""
        self._run(["accuracy"])
        means = [
            np.mean([output["accuracy"] for output in self._outputs(name, "accuracy")], axis=0)
            for name in self.available
        ]
        ks = pd.RangeIndex(1, _units.LARGEST_K + 1, name="k")
        return pd.DataFrame(means, pd.Index(self.available, name="dataset"), ks, dtype=float)

    def select(self) -> dict[str, int]:
        """Choose each k as the paper does: the most accurate (then least) after its projection."""
        accuracy = self.vary(protocol="paper").accuracy().round(12)
        return {name: int(own.idxmax()) for name, own in accuracy.iterrows()}

    def sets(self, dataset: str, method: str) -> Bools:
        """One method's prediction sets, of shape (repeat, row, class, preset)."""
        chosen("method", [method], METHODS)
        outputs = self._outputs(dataset, method)
        if method.startswith("roc"):
            return np.array([output["sets"] for output in outputs])
        levels = np.round(1 - np.array(self.presets), 12)
        return np.array([metrics.prediction_sets(output["p"], levels) for output in outputs])

    def _repeats(self, dataset: str) -> int:
        return self.n_repeats or (2 if dataset in CHALLENGE_DATASETS else 5)

    def _arguments(self, dataset: str, task: str) -> dict[str, Any]:
        """All that a task's units take, bar their data, folds and seed."""
        if task == "accuracy":
            return {"protocol": self.protocol}
        shared = {
            "protocol": self.protocol,
            "k": self.k(dataset) if self.measure == "knn" else None,
        }
        if task.startswith("tcm"):
            return shared | {"by_class": task == "tcm_by_class"}
        return shared | {"presets": self.presets, "delta": None if task == "roc" else DELTA}

    def _key(self, dataset: str, task: str) -> tuple[Any, ...]:
        arguments = self._arguments(dataset, task).values()
        return (dataset, task, self.seed, self._repeats(dataset), *arguments)

    def _units_of(self, dataset: str, task: str) -> list[Unit]:
        X, y = self.data(dataset)
        rows = self.positions(dataset)[:, None] if self.protocol == "paper" else X
        arguments = self._arguments(dataset, task) | {"X": rows, "y": y}
        folds = draw_folds(y, N_FOLDS, self._repeats(dataset), random_state=self.seed)
        if task == "accuracy":
            return [Unit(_units.knn_accuracy, folds=own, **arguments) for own in folds]
        function: Any = _units.tcm_p_values if task.startswith("tcm") else _units.roc_sets
        return [
            Unit(function, folds=own, seed=repeat_seed(self.seed, repeat), **arguments)
            for repeat, own in enumerate(folds)
        ]

    def _compute(self, units: dict[Any, Unit], label: str) -> dict[Any, Arrays]:
        return (self.runner or Runner()).run(units, f"comparison: {label}") if units else {}

    def _run(self, tasks: Iterable[str], datasets: Iterable[str] | None = None) -> None:
        """Do these tasks together, so that they share the workers."""
        outputs = self._memory.outputs
        largest_first = sorted(datasets or self.available, key=lambda n: -len(self.data(n)[1]))
        wanted = {self._key(name, task): (name, task) for name in largest_first for task in tasks}
        waiting = {key: pair for key, pair in wanted.items() if key not in outputs}
        if self.protocol == "paper":
            self._project(name for name, _ in waiting.values())
        units = {
            (key, repeat): unit
            for key, pair in waiting.items()
            for repeat, unit in enumerate(self._units_of(*pair))
        }
        for (key, _), output in self._compute(units, f"{self.measure}, {self.protocol}").items():
            outputs.setdefault(key, []).append(output)

    def _outputs(self, dataset: str, task: str) -> list[Arrays]:
        self._run([task], [dataset])
        return self._memory.outputs[self._key(dataset, task)]
