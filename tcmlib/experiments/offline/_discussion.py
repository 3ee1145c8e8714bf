"""The results that the paper's discussion describes without showing, as percentages."""

import numpy as np
import pandas as pd

from tcmlib._core.types import Floats
from tcmlib.experiments._cross_validation import CrossValidatedP
from tcmlib.experiments.offline._runs import Runs
from tcmlib.metrics import error_rate, prediction_sets

TABLE_LEVELS = (0.2, 0.15, 0.1, 0.05)
ALL_LEVELS = np.arange(100) / 100
RARE = 0.01  # a kind of set has "started" or "ended" when its share crosses this


def _errors(result: CrossValidatedP, levels: Floats, forced: bool = False) -> Floats:
    y, p = result.pooled()
    return error_rate(y, prediction_sets(p, levels, forced), result.classes)


def excess(result: CrossValidatedP, forced: bool = False) -> Floats:
    """The error rate less ε, in points, at each of ε = 0, 0.01, … 0.5."""
    levels = ALL_LEVELS[ALL_LEVELS <= 0.5]
    return 100 * (_errors(result, levels, forced) - levels)


def longest_step(result: CrossValidatedP) -> float:
    """The longest stretch of ε, in points, over which the error rate does not move."""
    return float(np.unique_counts(_errors(result, ALL_LEVELS)).counts.max() - 1)


def conservative(runs: Runs) -> pd.DataFrame:
    """The mean and the largest excess of error over ε, for the three kinds of machine."""
    rows = []
    for (dataset, measure), (randomized, non_randomized) in runs.machines.items():
        row: dict[str, object] = {"dataset": dataset, "measure": measure}
        for kind, points in {
            "randomized": excess(randomized),
            "non_randomized": excess(non_randomized),
            "forced": excess(randomized, forced=True),
        }.items():
            row |= {f"{kind}_mean": points.mean(), f"{kind}_max": points.max()}
        rows.append(row)
    return pd.DataFrame(rows)


def perceptron_order(runs: Runs) -> pd.DataFrame:
    """Under each order of the rows, the deviation of all repeats pooled, and of a single one."""
    rows = []
    for dataset, given in runs.given_order.items():
        canonical = runs.machines[dataset, "kp"].randomized
        for order, result in {"canonical": canonical, "given": given}.items():
            alone = np.mean([result.repeat(index).deviation() for index in range(runs.n_repeats)])
            rows.append((dataset, order, 100 * result.deviation(), 100 * alone))
    return pd.DataFrame(rows, columns=["dataset", "order", "pooled", "one_repeat"])


def online_errors(runs: Runs, dataset: str) -> pd.DataFrame:
    """On-line beside off-line errors, and the standard error that the on-line theorem gives."""
    rows = []
    for measure, p in runs.online(dataset).items():
        offline = runs.machines[dataset, measure].randomized.summary(TABLE_LEVELS)["error"]
        for level in TABLE_LEVELS:
            shares = np.array(
                [offline[level], np.mean(p <= level), np.sqrt(level * (1 - level) / len(p))]
            )
            rows.append((measure, level, *100 * shares))
    return pd.DataFrame(rows, columns=["measure", "epsilon", "offline", "online", "online_se"])


def turning_points(result: CrossValidatedP) -> tuple[float, float]:
    """The first ε, as a percentage, with hardly any uncertain sets; and with some empty ones."""
    smaller, larger = np.sort(result.pooled()[1], axis=1).T
    return 100 * np.quantile(smaller, 1 - RARE), 100 * np.quantile(larger, RARE)


def empty_sets(runs: Runs) -> pd.DataFrame:
    """Where uncertain sets end and empty sets start, beside the ordinary classifier's error."""
    rows = [
        (*pair, 100 * runs.classifier_errors[pair], *turning_points(machines.randomized))
        for pair, machines in runs.machines.items()
    ]
    columns = ["dataset", "measure", "classifier_error", "uncertain_end", "empty_start"]
    return pd.DataFrame(rows, columns=columns)
