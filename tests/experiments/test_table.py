import io

import numpy as np
import pandas as pd
import pytest

from tcmlib.experiments import Table, published_table
from tcmlib.experiments._engine.claims import outcome_of
from tcmlib.experiments._engine.tables import PUBLISHED


@pytest.fixture
def table():
    frame = pd.DataFrame(
        {
            "measure": ["knn", "nc", "knn"],
            "dataset": ["heart", "heart", "house_votes"],
            "deviation": [0.3, 2.0, np.nan],
            "note": [None, None, "Needs <a> download & 5% | ε"],
        }
    )
    return Table("offline_table1", "Gaps", frame, ("dataset", "measure"), ("measure",), 2, 0.5)


def test_the_eight_tables_ship():
    assert len(PUBLISHED) == 8
    deviation = published_table("offline_table1")["deviation"]
    assert (len(deviation), round(deviation.mean(), 2), deviation.max()) == (60, 0.45, 1.35)
    with pytest.raises(ValueError, match="offline_table2"):
        published_table("table1")


def test_the_csv_has_the_published_columns(table):
    written = pd.read_csv(io.StringIO(table.to_csv()))
    assert list(written) == list(published_table("offline_table1"))
    np.testing.assert_array_equal(written["deviation"], [0.3, 2.0, np.nan])


def test_ours_stands_beside_the_papers_with_differences_and_reasons_marked(table):
    lines = table.to_markdown().splitlines()
    assert lines[2:] == [
        "| Dataset | k-NN | Centroid |",
        "| --- | --- | --- |",
        "| heart | 0.30 (0.34) | **2.00** (0.59) |",
        r"| house_votes | – (0.33) \[1] |  |",
    ]
    assert r"\[1] Needs \<a> download" in lines[0]


def test_text_stays_text_in_latex_and_html(table):
    latex = table.to_latex()
    assert latex.isascii()
    assert r"heart & 0.30 (0.34) & \textbf{2.00} (0.59) \\" in latex
    assert r"house\_votes" in latex and r"\& 5\%" in latex
    assert "&lt;a&gt;" in table._repr_html_() and "<strong>2.00</strong>" in table._repr_html_()


def test_a_table_of_our_own_has_no_brackets():
    frame = pd.DataFrame({"size": [10], "mean_error": [-0.001]})
    assert "| 10 | 0.00 |" in Table("offline_extra", "Extra", frame, ("size",)).to_markdown()


@pytest.mark.parametrize(
    ("n_passed", "outcome"),
    [(9, "holds"), (8, "holds in part"), (5, "holds in part"), (4, "does not hold")],
)
def test_the_share_rule(n_passed, outcome):
    assert outcome_of(np.arange(10) < n_passed) == outcome


def test_a_users_names_stay_as_typed():
    names = ["cost $5_$10", "_base", "=1+1", "[a] a--b"]
    frame = pd.DataFrame({"dataset": names, "measure": "my_one", "deviation": -1.0})
    table = Table("offline_table1", "Table 1. Gaps", frame, ("dataset", "measure"), ("measure",))
    cells = [line.split(" | ")[0][2:] for line in table.to_markdown().splitlines()[4:]]
    assert cells == [r"cost \$5\_\$10", r"\_base", "=1+1", r"\[a] a--b"]
    latex = table.to_latex().splitlines()
    assert latex[1] == r"\caption{Gaps (as the paper's Table 1).}\label{tab:offline_table1} \\"
    assert latex[3] == r"Dataset & my\_one \\"
    assert latex[-6:-2:3] == [r"cost \$5\_\$10 & $-$1.00 \\", r"{[}a] a-{}-b & $-$1.00 \\"]
    assert r"\caption{5\% off.}\label{mine}" in table.to_latex("5% off", "mine")
    assert "mathjax_ignore" in table._repr_html_() and ">cost $5_$10<" in table._repr_html_()
    assert pd.read_csv(io.StringIO(table.to_csv()))["dataset"][2] == "'=1+1"


def test_agreement_names_each_published_cell(table):
    assert table.agreement().iloc[1].tolist() == ["heart, Centroid", 0.59, 2.0, "Table 1"]
