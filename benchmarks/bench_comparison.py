"""The comparison study's TCM against the plain definitions, from a sample of its work."""

from functools import partial

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.timing import cpu_seconds, print_table
from tcmlib import TCMClassifier
from tcmlib.experiments import draw_folds
from tcmlib.experiments._engine.cases import Dataset
from tcmlib.experiments.comparison import ComparisonStudy
from tcmlib.experiments.comparison._units import tcm_p_values
from tcmlib.measures import KNNMeasure, TransformedMeasure

SAMPLED_ROWS = 2


def _speed_up(study: ComparisonStudy, dataset: str, protocol: str) -> str:
    (X, y), k = study.data(dataset), study.k(dataset)
    measure = TransformedMeasure(LinearDiscriminantAnalysis(), KNNMeasure(k))
    if protocol == "paper":
        X, measure = study.positions(dataset)[:, None], KNNMeasure(k).nonconformity
    folds = draw_folds(y)[0]
    plain = TCMClassifier(measure).fit(X[folds > 0], y[folds > 0])
    sample = cpu_seconds(partial(plain.predict_p, X[folds == 0][:SAMPLED_ROWS]), repeats=2)
    fast = cpu_seconds(
        partial(tcm_p_values, Dataset(X, y), folds, 0, protocol, KNNMeasure(k), False), repeats=2
    )
    return f"{sample * len(y) / SAMPLED_ROWS / fast:,.0f}"


def main() -> None:
    """Time a whole cross-validation, and the plain definition on a few of its rows."""
    study, protocols = ComparisonStudy(), ["paper", "transductive"]
    print_table(
        "The comparison paper's TCM-kNN: times faster than the plain definition",
        ["Dataset", *protocols],
        [
            [name, *(_speed_up(study, name, protocol) for protocol in protocols)]
            for name in ("heart", "monks3", "sonar")
        ],
    )
