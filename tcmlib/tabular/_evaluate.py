"""Cross-validate every method on a labelled table."""

import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product

import numpy as np
import pandas as pd
from tqdm import tqdm

from tcmlib import metrics
from tcmlib._core.folds import draw_folds
from tcmlib._core.types import Bools, Floats, Labels
from tcmlib.measures import MEASURE_TITLES, MEASURES
from tcmlib.tabular import _methods
from tcmlib.tabular._evaluation import Evaluation
from tcmlib.tabular._methods import Preset
from tcmlib.tabular._problem import Problem, TableOptions, read_problem
from tcmlib.tabular._progress import progress_bar
from tcmlib.tabular._promises import ISOMETRICS, choose_best, score_isometrics, score_machine
from tcmlib.tabular._table import Source, warn


def evaluate_table(
    data: Source,
    target: str,
    *,
    significance: float = 0.05,
    preset: Preset | None = None,
    measures: Sequence[str] | None = None,
    randomized: bool = False,
    n_folds: int = 10,
    seed: int = 0,
    options: TableOptions | None = None,
    progress: bool = False,
) -> Evaluation:
    """Find the method that keeps its promise on a table with the fewest uncertain rows.

    Each measure is cross-validated as a plain and as a class-conditional TCM, and ROC isometrics
    on the same folds. The methods are set up just as :func:`predict_table` sets them up.

    Parameters
    ----------
    data : path or DataFrame
        The labelled rows.
    target : str
        The column that holds the labels.
    significance : float, default=0.05
        The TCMs' error rate ε.
    preset : float or dict, optional
        The precision for ROC isometrics, for all classes or by label. By default 1 − ε.
    measures : list of {"knn", "nc", "ldc", "nb", "kp", "svm"}, optional
        By default all six. A kernel measure is left out, with a warning, above its row limit.
    n_folds : int, default=10
        The folds are shuffled, and not stratified, so that their rows stay exchangeable.
    randomized, seed, options, progress
        As in :func:`predict_table`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> iris = load_iris(as_frame=True).frame
    >>> evaluation = evaluate_table(iris, "target", significance=0.1, measures=["nc"])
    >>> evaluation.best.index.tolist()
    ['overall', 'every class', 'class 0', 'class 1', 'class 2']
    """
    _methods.check_fraction("The significance level ε", significance)
    names = [measures] if isinstance(measures, str) else list(dict.fromkeys(measures or MEASURES))
    for name in names:
        _methods.check_measure_name(name)
    problem = read_problem(data, None, target, options or TableOptions())
    y, classes = problem.y, np.unique(problem.y)
    presets = _methods.presets_by_label(1 - significance if preset is None else preset, classes)
    tests = _test_folds(y, n_folds, seed)
    names = _within_row_limits(names, len(y) - len(y) // n_folds)
    taus = _methods.draw_taus(len(y), randomized, seed)
    if progress:
        print(problem.summary(), file=sys.stderr)

    scores, curves = {}, {}
    n_fits = (2 * len(names) + 1) * n_folds
    with _each_warning_once(), progress_bar("Cross-validating", n_fits, "fold", progress) as bar:
        for name, conditional in product(names, (False, True)):
            machine = _methods.make_machine(name, problem.X.shape[1], significance, conditional)
            # A label that a training fold lacks keeps the p-value 0: it cannot be predicted.
            p: Floats = np.zeros((len(y), len(classes)))
            for test in tests:
                _methods.fit_machine(machine, problem.X[~test], y[~test])
                cells = np.ix_(test, np.isin(classes, machine.classes_))
                p[cells] = machine.predict_p(problem.X[test], tau=taus[test])
                bar.update()
            title = f"TCM {MEASURE_TITLES[name]}" + (", class-conditional" if conditional else "")
            sets = metrics.prediction_sets(p, significance)
            scores[title] = score_machine(y, sets, significance, conditional)
            scores[title]["options"] = f"--measure {name} --epsilon {significance:g}" + (
                " --class-conditional" * conditional + " --randomized" * randomized
            )
            if not conditional:
                curves[title] = metrics.calibration_table(y, p, classes)
        sets = _isometrics_sets(problem, presets, tests, seed, bar)
        scores[ISOMETRICS] = score_isometrics(y, sets, presets)
        scores[ISOMETRICS]["options"] = _preset_options(presets)

    table = pd.concat(scores, names=["method"])
    return Evaluation(
        table=table.drop(columns=["eligible", "options"]),
        best=choose_best(table),
        curves=pd.concat(curves, names=["method"]) if curves else pd.DataFrame(),
        columns=problem.columns,
        significance=significance,
        presets=presets,
    )


def _test_folds(y: Labels, n_folds: int, seed: int) -> list[Bools]:
    folds = draw_folds(y, n_folds, n_repeats=1, random_state=seed)[0]
    tests = [folds == fold for fold in range(n_folds)]
    if any(len(set(y[~test])) < 2 for test in tests):
        raise ValueError(
            "Too few rows outside the largest class to cross-validate: one fold would be "
            "predicted from a single class."
        )
    return tests


def _within_row_limits(names: list[str], n_train: int) -> list[str]:
    usable = [name for name in names if n_train <= _methods.row_limit(name)]
    for name in names:
        if name not in usable:
            warn(f"Left out {name}, which trains on at most {_methods.row_limit(name):,} rows.")
    return usable


def _isometrics_sets(
    problem: Problem, presets: dict[str, float], tests: list[Bools], seed: int, bar: tqdm
) -> Bools:
    X, y, classes = problem.X, problem.y, np.unique(problem.y)
    sets = np.zeros((len(y), len(classes)), dtype=bool)
    for test in tests:
        known = {label: presets[label] for label in np.unique(y[~test])}
        roc = _methods.make_isometrics(known, y[~test], seed).fit(X[~test], y[~test])
        sets[np.ix_(test, np.isin(classes, roc.classes_))] = roc.predict_set(X[test])
        bar.update()
    sets[sets.sum(axis=1) > 1] = True  # An abstention rules out no class, seen or not.
    return sets


def _preset_options(presets: dict[str, float]) -> str:
    if len(values := set(presets.values())) == 1:
        return f"--preset {values.pop():g}"
    return " ".join(f'--preset "{label}={value:g}"' for label, value in presets.items())


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Every fold gives the same warning with slightly different figures; pass on the first."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    first: dict[str, warnings.WarningMessage] = {}
    for warning in caught:
        first.setdefault(re.sub(r"[\d.]+", "", str(warning.message)), warning)
    for warning in first.values():
        warnings.warn(f"In some folds: {warning.message}", warning.category, stacklevel=4)
