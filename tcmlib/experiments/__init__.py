"""Cross-validate a confidence machine, and recompute the two papers' tables and figures.

Each paper's study is a subpackage: :mod:`tcmlib.experiments.offline` and
:mod:`tcmlib.experiments.comparison`. :func:`reproduce` runs both, as ``tcmlib reproduce`` does.
"""

from tcmlib._core.folds import draw_folds
from tcmlib.experiments._cross_validation import CrossValidatedP, cross_validate_p
from tcmlib.experiments._published import published_table
from tcmlib.experiments._reproduce import reproduce
from tcmlib.experiments._runner import Runner
from tcmlib.experiments._table import Table
from tcmlib.experiments._verdict import Verdict, verdict_table

__all__ = [
    "CrossValidatedP",
    "Runner",
    "Table",
    "Verdict",
    "cross_validate_p",
    "draw_folds",
    "published_table",
    "reproduce",
    "verdict_table",
]
