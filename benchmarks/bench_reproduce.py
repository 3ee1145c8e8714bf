"""The offline study's machines against the plain definitions, from a sample of its work."""

from functools import partial

import numpy as np

from benchmarks.timing import cpu_seconds, print_table
from tcmlib import TCMClassifier
from tcmlib._core.types import Floats, Ints
from tcmlib.datasets import load_dataset
from tcmlib.experiments import draw_folds
from tcmlib.experiments.offline import DATASETS, MEASURES, selected_measure

N_FOLDS = 50
SAMPLED_ROWS = 2


def _fit_and_predict(tcm: TCMClassifier, X: Floats, y: Ints, X_new: Floats) -> Floats:
    return tcm.fit(X, y).predict_p(X_new)


def main() -> None:
    """Time one fold of each pair, the plain definition on a few of its rows, and scale up."""
    seconds = {name: np.zeros(2) for name in MEASURES}
    for dataset in DATASETS:
        X, y = load_dataset(dataset, return_X_y=True)
        tested = draw_folds(y)[0] == 0
        for name in MEASURES:
            measure = selected_measure(dataset, name)
            plain = TCMClassifier(measure.nonconformity).fit(X[~tested], y[~tested])
            sample = cpu_seconds(partial(plain.predict_p, X[tested][:SAMPLED_ROWS]), repeats=2)
            fast = partial(
                _fit_and_predict, TCMClassifier(measure), X[~tested], y[~tested], X[tested]
            )
            fold = [sample * tested.sum() / SAMPLED_ROWS, cpu_seconds(fast, repeats=2)]
            seconds[name] += N_FOLDS * np.array(fold)
    seconds["all six"] = np.sum(list(seconds.values()), axis=0)
    print_table(
        "The offline paper's Table 1: CPU seconds, scaled up from one fold of each dataset",
        ["Measure", "Plain definition", "tcmlib", "Times faster"],
        [
            [name, f"{plain:.0f}", f"{fast:.1f}", f"{plain / fast:.0f}"]
            for name, (plain, fast) in seconds.items()
        ],
    )
