"""Turn the study's questions into units of work, and their results into p-values."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tcmlib._core.folds import draw_folds, repeat_seed
from tcmlib._core.types import Floats, Ints
from tcmlib.datasets import OFFLINE_PAPER_DATASETS, load_dataset
from tcmlib.experiments._choices import chosen
from tcmlib.experiments._cross_validation import CrossValidatedP
from tcmlib.experiments._runner import Runner
from tcmlib.experiments._selected import read_selected
from tcmlib.experiments._unit import Unit
from tcmlib.experiments.offline._classifiers import classifier_pass
from tcmlib.experiments.offline._grid import GRIDS, Parameters, choose
from tcmlib.experiments.offline._units import offline_pass, online_pass
from tcmlib.measures import MEASURES

N_SPLITS = 10
N_INITIAL = 20  # rows learnt before the first on-line prediction
CLASSES = np.array([0, 1])

Name = TypeVar("Name", bound=Hashable)
Pair = tuple[str, str]


class Data(NamedTuple):
    X: Floats
    y: Ints
    folds: Ints


class Case(NamedTuple):
    """A machine to cross-validate: the data, and the function for one repeat with its arguments."""

    data: Data
    arguments: Parameters
    function: Callable[..., dict[str, Floats]] = offline_pass


class Machines(NamedTuple):
    """The two machines that one cross-validation gives."""

    randomized: CrossValidatedP
    non_randomized: CrossValidatedP


class Runs:
    """The computing behind ``OfflineStudy``. Nothing runs until it is asked for."""

    def __init__(
        self,
        datasets: str | Iterable[str] | None,
        measures: str | Iterable[str] | None,
        n_repeats: int,
        seed: int,
        select: bool,
        runner: Runner,
    ) -> None:
        self.datasets = chosen("dataset", datasets, OFFLINE_PAPER_DATASETS)
        self.measures = chosen("measure", measures, MEASURES)
        self.pairs = [(dataset, measure) for dataset in self.datasets for measure in self.measures]
        self.n_repeats, self.seed, self.select, self.runner = n_repeats, seed, select, runner
        self.data = {}
        for name in self.datasets:
            X, y = load_dataset(name, return_X_y=True)
            self.data[name] = Data(X, y, draw_folds(y, N_SPLITS, n_repeats, random_state=seed))

    @property
    def example(self) -> str:
        """The dataset for what is shown on one only: the paper's, if the run has it."""
        return "ionosphere" if "ionosphere" in self.datasets else self.datasets[0]

    def cross_validate(self, cases: Mapping[Name, Case], description: str) -> dict[Name, Machines]:
        units = {
            (name, repeat): Unit(
                function,
                X=data.X,
                y=data.y,
                folds=folds,
                seed=repeat_seed(self.seed, repeat),
                **arguments,
            )
            for name, (data, arguments, function) in cases.items()
            for repeat, folds in enumerate(data.folds)
        }
        done = self.runner.run(units, f"offline: {description}")

        def gather(name: Name, kind: str) -> CrossValidatedP:
            p = np.array([done[name, repeat][kind] for repeat in range(self.n_repeats)])
            return CrossValidatedP(cases[name].data.y, CLASSES, p, cases[name].data.folds)

        return {
            name: Machines(gather(name, "randomized"), gather(name, "non_randomized"))
            for name in cases
        }

    @cached_property
    def selection(self) -> dict[str, dict[str, Any]]:
        """For each dataset and tuned measure, the chosen parameters and the grid's scores."""
        tuned = [measure for measure in self.measures if measure in GRIDS]
        if not self.select:
            shipped = read_selected("offline")
            return {name: {m: shipped[name][m] for m in tuned} for name in self.datasets}
        cases = {
            (name, measure, place): Case(data, {"measure": measure} | parameters)
            for name, data in self.data.items()
            for measure in tuned
            for place, parameters in enumerate(GRIDS[measure])
        }
        done = self.cross_validate(cases, "grid search")
        return {
            name: {
                m: choose(m, [done[name, m, place].randomized for place in range(len(GRIDS[m]))])
                for m in tuned
            }
            for name in self.datasets
        }

    def parameters(self, dataset: str, measure: str) -> Parameters:
        chosen("dataset", dataset, self.datasets)
        chosen("measure", measure, self.measures)
        return self.selection[dataset][measure]["parameters"] if measure in GRIDS else {}

    def case(self, dataset: str, measure: str, **changes: Any) -> Case:
        """A pair with its selected parameters, or with some of them changed."""
        arguments = {"measure": measure} | self.parameters(dataset, measure) | changes
        if arguments.get("order") == "given":
            arguments["shuffle"] = True
        return Case(self.data[dataset], arguments)

    @cached_property
    def machines(self) -> dict[Pair, Machines]:
        return self.cross_validate({pair: self.case(*pair) for pair in self.pairs}, "machines")

    @cached_property
    def given_order(self) -> dict[str, CrossValidatedP]:
        """On each dataset, the perceptron as the paper defines it: with the new row last."""
        cases = {name: self.case(name, m, order="given") for name, m in self.pairs if m == "kp"}
        done = self.cross_validate(cases, "perceptron order")
        return {name: machines.randomized for name, machines in done.items()}

    def online(self, dataset: str) -> dict[str, Floats]:
        """For each measure, the true label's p-value at each step of an on-line pass."""
        units = {}
        for place, measure in enumerate(MEASURES):
            if measure in self.measures:
                (X, y, _), arguments, _ = self.case(dataset, measure)
                # Each measure meets the rows in an order of its own, so the passes are independent.
                seed = repeat_seed(self.seed, place)
                units[measure] = Unit(
                    online_pass, X=X, y=y, n_initial=N_INITIAL, seed=seed, **arguments
                )
        done = self.runner.run(units, "offline: on-line passes")
        return {measure: result["p"] for measure, result in done.items()}

    @cached_property
    def classifier_errors(self) -> dict[Pair, float]:
        """The error rate of each pair's ordinary classifier, on the folds of the first repeat."""
        units = {}
        for pair in self.pairs:
            (X, y, folds), arguments, _ = self.case(*pair)
            units[pair] = Unit(classifier_pass, X=X, y=y, folds=folds[0], **arguments)
        done = self.runner.run(units, "offline: ordinary classifiers")
        return {pair: float(result["error"]) for pair, result in done.items()}
