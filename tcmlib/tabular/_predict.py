"""Predictions for the rows of a new table."""

import json
import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from tqdm import tqdm

from tcmlib._core.types import Bools, Floats, Labels
from tcmlib.metrics import prediction_sets
from tcmlib.roc import ROCIsometricsClassifier
from tcmlib.tabular import _methods
from tcmlib.tabular._methods import Preset
from tcmlib.tabular._problem import Problem, TableOptions, read_problem
from tcmlib.tabular._progress import progress_bar
from tcmlib.tabular._table import Source
from tcmlib.tcm import TCMClassifier

_BLOCK = 500


def predict_table(
    train: Source,
    new: Source,
    target: str,
    *,
    measure: str | None = None,
    significance: float | None = None,
    class_conditional: bool = False,
    randomized: bool = False,
    preset: Preset | None = None,
    delta: float | None = None,
    seed: int = 0,
    options: TableOptions | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Learn from a labelled table, and give each row of a new table its prediction set.

    Both tables are imputed, scaled and encoded together, without the labels, which keeps a TCM's
    guarantee exact. So a row's p-values depend a little on the other new rows.

    Parameters
    ----------
    train, new : path or DataFrame
        The labelled rows and the new ones. ``new`` may have its columns in any order, and others.
    target : str
        The column of ``train`` that holds the labels. They are read, and returned, as text.
    measure : {"knn", "nc", "ldc", "nb", "kp", "svm"}, optional
        The nonconformity measure; by default k-NN.
    significance : float, optional
        The error rate ε; by default 0.05.
    class_conditional : bool, default=False
        Keep the error rate within each class.
    randomized : bool, default=False
        Break ties at random, so that the error rate is exactly ε rather than at most ε.
    preset : float or dict, optional
        Use ROC isometrics instead of a TCM, with this precision for all classes or by label.
    delta : float, optional
        Certify the presets, with this chance of failure. Without it they hold only roughly.
    seed : int, default=0
        Fixes the random choices.
    options : TableOptions, optional
        How to read the tables.
    progress : bool, default=False
        Report what was read, and the progress of long work, on standard error.

    Returns
    -------
    DataFrame
        A row for each new row, in order: the id column if one was named, ``prediction`` (the best
        guess, with no promise), ``set`` and ``set_size``. A TCM adds ``p_LABEL`` for each label,
        ``confidence`` and ``credibility``. ROC isometrics abstain with the set of all labels.

    Examples
    --------
    >>> fruit = pd.DataFrame({"grams": [*range(5, 35), *range(150, 180)]})
    >>> fruit["kind"] = ["plum"] * 30 + ["apple"] * 30
    >>> predict_table(fruit, pd.DataFrame({"Grams": [20, 90]}), "kind")["set"].tolist()
    ['{plum}', '{}']
    """
    if preset is None and delta is not None:
        raise ValueError("--delta certifies ROC isometrics, so it needs --preset.")
    if preset is not None and (
        measure or significance is not None or class_conditional or randomized
    ):
        raise ValueError(
            "--preset chooses ROC isometrics, so it cannot go with a TCM's options: --measure, "
            "--epsilon, --class-conditional and --randomized."
        )
    measure, significance = measure or "knn", 0.05 if significance is None else significance
    _methods.check_measure_name(measure)
    _methods.check_fraction("The significance level ε", significance)

    problem = read_problem(train, new, target, options or TableOptions())
    if progress:
        print(problem.summary(), file=sys.stderr)
    with progress_bar("Training and predicting", len(problem.X_new), "row", progress) as bar:
        if preset is None:
            machine = _train(problem, measure, significance, class_conditional)
            taus = _methods.draw_taus(len(problem.X_new), randomized, seed)
            result = _machine_answers(machine, problem.X_new, taus, bar)
        else:
            roc = _methods.make_isometrics(preset, problem.y, seed, delta)
            result = _isometrics_answers(roc.fit(problem.X, problem.y), problem.X_new, bar)

    if problem.ids is not None:
        if problem.ids.name in result:
            raise ValueError(f"The result has its own column {problem.ids.name!r}. Rename the id.")
        result = {str(problem.ids.name): problem.ids.to_numpy()} | result
    return pd.DataFrame(result, index=new.index if isinstance(new, pd.DataFrame) else None)


def _train(
    problem: Problem, measure: str, significance: float, class_conditional: bool
) -> TCMClassifier:
    if len(problem.y) > (limit := _methods.row_limit(measure)):
        raise ValueError(
            f"The measure {measure} takes at most {limit:,} labelled rows, not {len(problem.y):,}. "
            "Choose another, or use SplitConformalClassifier from Python."
        )
    machine = _methods.make_machine(measure, problem.X.shape[1], significance, class_conditional)
    return _methods.fit_machine(machine, problem.X, problem.y)


def _blocks(n_rows: int, bar: tqdm) -> Iterator[slice]:
    for start in range(0, n_rows, _BLOCK):
        yield slice(start, start + _BLOCK)
        bar.update(min(_BLOCK, n_rows - start))


def _machine_answers(
    machine: TCMClassifier, X: Floats, taus: Floats, bar: tqdm
) -> dict[str, object]:
    p = np.vstack([machine.predict_p(X[rows], tau=taus[rows]) for rows in _blocks(len(X), bar)])
    classes, ranked = machine.classes_, np.sort(p)
    return {
        **_answers(classes[p.argmax(axis=1)], prediction_sets(p, machine.significance), classes),
        **{f"p_{label}": p[:, code] for code, label in enumerate(classes)},
        "confidence": 1 - ranked[:, -2],
        "credibility": ranked[:, -1],
    }


def _isometrics_answers(roc: ROCIsometricsClassifier, X: Floats, bar: tqdm) -> dict[str, object]:
    scores = np.concatenate([roc.predict_scores(X[rows]) for rows in _blocks(len(X), bar)])
    taus = roc.draw_tau(X)
    sets = roc.rule_.predict_set(scores, tau=taus)
    return _answers(roc.rule_.predict(scores, tau=taus), sets, roc.classes_)


def _answers(guesses: Labels, sets: Bools, classes: Labels) -> dict[str, object]:
    # Quotes keep the label "a, b" apart from the two labels a and b.
    names = np.array(
        [
            json.dumps(label, ensure_ascii=False) if set(label) & set(',{}"') else label
            for label in classes
        ]
    )
    return {
        "prediction": guesses,
        "set": ["{" + ", ".join(names[members]) + "}" for members in sets],
        "set_size": sets.sum(axis=1),
    }
