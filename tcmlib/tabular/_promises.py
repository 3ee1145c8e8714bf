"""Whether a method kept its promise, and which of those that did is the most useful."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binom

from tcmlib import metrics
from tcmlib._core.types import Bools, Labels

OVERALL, EVERY_CLASS = "overall", "every class"
ISOMETRICS = "ROC isometrics"
RULE = (
    "A TCM keeps its promise if its error is not significantly above ε, and ROC isometrics keep "
    "theirs if their precision is not significantly below the preset (one-sided binomial tests "
    "at 5%). To be chosen for a class, ROC isometrics must also not give too many of its rows "
    "another label. The winner was picked on these same rows, so its figures flatter it a little."
)
_TEST_LEVEL = 0.05


def _plausible(n_wrong: ArrayLike, n_tried: ArrayLike, allowed: ArrayLike) -> Bools:
    """Whether this many errors could be bad luck at the allowed rate."""
    return binom.sf(np.rint(n_wrong) - 1, n_tried, allowed) > _TEST_LEVEL


def _scores(y: Labels, sets: Bools) -> pd.DataFrame:
    """Rates over all rows and then within each class; precision goes by the label given."""
    classes, counts = np.unique(y, return_counts=True)
    rates = pd.concat([metrics.set_summary(y, sets).to_frame().T, metrics.class_summary(y, sets)])
    scores = rates[["error", "uncertain", "empty"]].astype(float)
    scores.index = pd.Index([OVERALL, *(f"class {label}" for label in classes)], name="scope")
    scores.insert(0, "rows", [len(y), *counts])
    scores["precision"] = [metrics.performance(y, sets), *metrics.class_precision(y, sets)]
    return scores


def score_machine(y: Labels, sets: Bools, significance: float, conditional: bool) -> pd.DataFrame:
    """A TCM promises that the set misses the true label on at most a share ε of the rows."""
    scores = _scores(y, sets)
    scores["kept"] = _plausible(scores["error"] * scores["rows"], scores["rows"], significance)
    scores["guaranteed"] = conditional | (scores.index == OVERALL)
    scores["eligible"] = scores["kept"]
    return scores


def score_isometrics(y: Labels, sets: Bools, presets: dict[str, float]) -> pd.DataFrame:
    """ROC isometrics promise that a label, when they give one, is right as often as its preset."""
    scores = _scores(y, sets)
    answers = sets[sets.sum(axis=1) == 1].sum(axis=0)
    by_class = 1 - np.array([presets[label] for label in np.unique(y)])
    allowed = [np.average(by_class, weights=answers if answers.any() else None), *by_class]
    n_answers = np.array([answers.sum(), *answers])
    n_wrong = (1 - scores["precision"].fillna(1)) * n_answers
    scores["kept"] = (n_answers > 0) & _plausible(n_wrong, n_answers, allowed)
    scores["guaranteed"] = False
    # A rare class can be precise, and seldom uncertain, because most of it is mislabelled.
    few_missed = _plausible(scores["error"] * scores["rows"], scores["rows"], allowed)
    scores["eligible"] = scores["kept"] & few_missed
    return scores


def choose_best(table: pd.DataFrame) -> pd.DataFrame:
    """For each scope, the eligible method with the fewest uncertain rows, then empty sets."""
    scopes = {scope: table.xs(scope, level="scope") for scope in table.index.unique("scope")}
    everywhere = table[["eligible", "guaranteed"]].groupby("method", sort=False).all()
    scopes = {OVERALL: scopes[OVERALL], EVERY_CLASS: scopes[OVERALL].assign(**everywhere)} | scopes
    winners = {
        scope: rows[rows["eligible"]]
        .sort_values(["uncertain", "empty", "guaranteed"], ascending=[True, True, False])
        .reset_index()[:1]
        for scope, rows in scopes.items()
    }
    best = pd.concat(winners).droplevel(1).reindex(pd.Index(list(scopes), name="scope"))
    return best[["method", "error", "uncertain", "empty", "guaranteed", "options"]]
