import numpy as np
import pandas as pd
import pytest

from tcmlib import TCMClassifier
from tcmlib.widgets import (
    AbstentionExplorer,
    CalibrationExplorer,
    IsometricsExplorer,
    PValueExplorer,
    RegionExplorer,
    TableExplorer,
)
from tests.widgets.examples import LABELS, POINTS, abstentions, curves, scored_rows

LAYOUT = {"index": "dataset", "columns": "measure", "values": {"error": "Errors"}}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: CalibrationExplorer(curves(), significance=5), "a fraction between"),
        (lambda: CalibrationExplorer(curves(), dataset="hart"), "one of heart, sonar"),
        (lambda: CalibrationExplorer(curves().drop(columns="empty")), "lacks the columns empty"),
        (lambda: CalibrationExplorer(curves().drop(columns="measure")), "one row for each"),
        (lambda: CalibrationExplorer(curves().assign(error=4.9)), "error must be a fraction"),
        (lambda: CalibrationExplorer(curves().head(0)), "no rows"),
        (lambda: PValueExplorer(np.ones((9, 3)), LABELS), "needs 2 features"),
        (lambda: PValueExplorer(POINTS, np.arange(9)), "2 or 3 classes"),
        (lambda: PValueExplorer(POINTS, LABELS, class_names=["a"]), "but 1 class_names"),
        (lambda: PValueExplorer(POINTS, LABELS, step=1e-9), "the most is 2000"),
        (lambda: PValueExplorer(POINTS.repeat(4, 0), LABELS.repeat(4)), "of 30 points"),
        (lambda: RegionExplorer({}, POINTS, LABELS, resolution=9999), "from 2 to 128"),
        (lambda: RegionExplorer({}, POINTS, LABELS, X_test=POINTS), "both X_test and y_test"),
        (lambda: IsometricsExplorer(*scored_rows(), preset=95), "a fraction between"),
        (lambda: IsometricsExplorer(*scored_rows(), cost_ratio=0), "cost_ratio must be"),
        (lambda: AbstentionExplorer(abstentions().assign(preset=95)), "a fraction between"),
        (lambda: AbstentionExplorer(abstentions().assign(roc=np.nan)), "roc must hold only"),
        (lambda: TableExplorer(curves(), slider="error", **LAYOUT), "significance, preset"),
    ],
)
def test_bad_input_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_value_set_from_python_lands_on_a_stop():
    explorer = CalibrationExplorer(curves())
    explorer.significance = 0.2049
    assert explorer.significance == 0.2
    assert '"significance":0.2,' in explorer.to_html()
    with pytest.raises(ValueError, match="one of k-NN, SVM"):
        explorer.measure = "svm"


def test_the_input_table_is_left_as_it_was():
    table = curves().drop(columns="certain").assign(significance=lambda t: t["significance"] / 3)
    before = table.copy()
    CalibrationExplorer(table)
    TableExplorer(table, slider="significance", **LAYOUT)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.filterwarnings("error")
def test_a_data_frame_names_the_axes():
    frame = pd.DataFrame(POINTS, columns=["width", "height"])
    machine = TCMClassifier(significance=0.2).fit(frame, LABELS)
    explorer = RegionExplorer({"k-NN": machine}, frame, LABELS, resolution=4)
    assert explorer.data["plane"]["features"] == ["width", "height"]


def test_sixty_pairs_fit_a_page():
    sixty = curves(datasets="abcdefghij", measures="uvwxyz")
    assert len(CalibrationExplorer(sixty).to_html()) < 200_000
