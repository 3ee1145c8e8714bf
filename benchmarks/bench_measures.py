"""The other five fast paths against retraining, and against online-cp."""

from functools import partial
from statistics import geometric_mean

import numpy as np
from online_cp import ConformalSupportVectorMachine
from online_cp.classifiers import ConformalClassifierWrapper
from sklearn import config_context
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from benchmarks.common import (
    Split,
    one_fold,
    online_cp_seconds_a_row,
    seconds_a_row,
    synthetic,
    times,
)
from benchmarks.timing import cpu_seconds, print_table
from tcmlib.measures import MEASURE_TITLES, MEASURES, PerceptronMeasure, SVMMeasure
from tcmlib.measures._fast.perceptron import train

KERNEL_DATASETS = ("ionosphere", "pima", "monks1")
N_SAMPLED = 5


def extended_bags(split: Split) -> list[tuple[np.ndarray, np.ndarray]]:
    X, y, X_new = split
    rows = X_new[:N_SAMPLED]
    return [(np.vstack([X, row]), np.append(y, label)) for row in rows for label in (0, 1)]


def svm_over_libsvm(split: Split) -> float:
    measure = SVMMeasure()
    ready = [(measure.kernel_matrix(X, X), y) for X, y in extended_bags(split)]
    svc = SVC(C=measure.C, kernel="precomputed")
    with config_context(assume_finite=True, skip_parameter_validation=True):
        refit = cpu_seconds(lambda: [svc.fit(kernel, y) for kernel, y in ready])
    return refit / N_SAMPLED / seconds_a_row(measure, split)


def perceptron_over_retraining(split: Split) -> float:
    measure, bags = PerceptronMeasure(), extended_bags(split)

    def retrain() -> None:
        for X, y in bags:
            kernel = measure.kernel_matrix(X, X)
            train(kernel, kernel[-1], 2.0 * y - 1, np.arange(len(y)), measure.max_epochs)

    return cpu_seconds(retrain) / N_SAMPLED / seconds_a_row(measure, split)


def over_datasets(ratios: list[float]) -> str:
    return f"{times(geometric_mean(ratios))} ({', '.join(map(times, ratios))})"


def main() -> None:
    folds = [one_fold(name) for name in KERNEL_DATASETS]
    names = ", ".join(KERNEL_DATASETS)
    small, ada = synthetic(700, 8), one_fold("ada")
    svm = SVMMeasure()
    peer_svm = partial(ConformalSupportVectorMachine, C=svm.C, sigma=(2 * svm.gamma) ** -0.5)

    rows = [
        ["SVM", "libsvm refit, kernel ready", names, over_datasets([*map(svm_over_libsvm, folds)])]
    ]
    ratio = online_cp_seconds_a_row(peer_svm, small, N_SAMPLED) / seconds_a_row(svm, small)
    rows.append(["SVM", "online-cp with Numba", "700 × 8", times(ratio)])
    for name in ("nc", "ldc", "nb"):
        measure = MEASURES[name]()
        ratio = seconds_a_row(measure.nonconformity, ada, N_SAMPLED) / seconds_a_row(measure, ada)
        rows.append([MEASURE_TITLES[name], "its definition", "ada", times(ratio)])
    for name, learner in {"ldc": LinearDiscriminantAnalysis(), "nb": GaussianNB()}.items():
        peer = online_cp_seconds_a_row(partial(ConformalClassifierWrapper, learner), small, 20)
        ratio = peer / seconds_a_row(MEASURES[name](), small)
        rows.append([MEASURE_TITLES[name], "online-cp's wrapper", "700 × 8", times(ratio)])
    ratios = over_datasets([*map(perceptron_over_retraining, folds)])
    rows.append(["Perceptron", "compiled retraining, kernel recomputed", names, ratios])
    print_table("Speed-up of `predict_p`", ["Measure", "Against", "Data", "Speed-up"], rows)
