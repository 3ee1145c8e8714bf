"""Small inputs for the figures."""

from itertools import product

import numpy as np
import pandas as pd

from tcmlib.metrics import calibration_table

POINTS = np.array([[0, 0], [1, 0], [0, 2], [2, 1], [4, 3], [5, 3], [4, 1], [3, 3], [5, 2]], float)
LABELS = np.array(["a"] * 4 + ["b"] * 5)


def scored_rows(n=120, gap=1.8):
    y = np.arange(n) % 3 == 0
    return np.random.default_rng(0).normal(size=n) + gap * y, y.astype(int)


def curves(datasets=("heart", "sonar"), measures=("k-NN", "SVM")):
    random = np.random.default_rng(0)
    return pd.concat(
        calibration_table(np.arange(70) % 2, random.random((70, 2)))
        .reset_index()
        .assign(dataset=dataset, measure=measure)
        for dataset, measure in product(datasets, measures)
    )


def agreement():
    cells = [
        ("Table 1", "heart", 10, 10.5),
        ("Table 1", "<sonar>", 40, 31),
        ("Table 2", "heart", 70, 72),
        ("Table 2", "pima", 90, 90),
        ("Table 2", "spect", 90, 90),
        ("Table 2", "gina", 55, None),
        ("Table 2", "mine", None, 12),
    ]
    return pd.DataFrame(cells, columns=["table", "cell", "published", "ours"])


def abstentions():
    frames = []
    for (dataset, n), preset in product([("heart", 90), ("sonar", 140)], [0.95, 0.96, 0.99]):
        position, label = scored_rows(n)
        reach = 20 * (preset - 0.93)
        frame = pd.DataFrame({"position": position, "label": label})
        frame["tcm"], frame["roc"] = abs(position - 0.7) < reach, abs(position - 1) < 0.8 * reach
        frames.append(frame.assign(dataset=dataset, preset=preset))
    return pd.concat(frames)
