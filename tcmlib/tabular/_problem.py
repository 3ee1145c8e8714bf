"""From a labelled table, and perhaps a new one, to the arrays that a classifier takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcmlib._core.types import Floats, Labels
from tcmlib.tabular import _surprises
from tcmlib.tabular._columns import CATEGORY, NUMBER, UNUSED, choose_kinds, read_labels
from tcmlib.tabular._encoding import MAX_CATEGORIES, encode
from tcmlib.tabular._numbers import filled, read_numbers
from tcmlib.tabular._table import Source, Table, listing, name_key, read_table, warn

MAX_COLUMNS = 5_000


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read a table. Column names match whatever their letter case and stray spaces.

    Messages name each option as the command line does: ``--ignore`` is ``ignore``.

    Parameters
    ----------
    id : str, optional
        A column that is not a feature, and is copied from the new rows to their predictions.
    ignore : str or list of str
        Columns of the labelled table that are not features.
    categorical : str or list of str
        Columns that are categories, whatever they look like.
    decimal : {".", ","}, optional
        The decimal mark. By default each file's numbers decide, and doubt is an error.
    encoding : str, default="utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet to read in a workbook. By default, the one with the expected columns.

    Examples
    --------
    >>> from tcmlib.tabular import TableOptions
    >>> options = TableOptions(id="patient", ignore=["notes"], categorical=["postcode"])
    """

    id: str | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        for option in ("ignore", "categorical"):
            if isinstance(name := getattr(self, option), str):
                object.__setattr__(self, option, [name])


@dataclass(frozen=True)
class Problem:
    """Encoded rows. ``columns`` says how each column of the labelled table was read."""

    X: Floats
    y: Labels
    columns: pd.DataFrame
    X_new: Floats
    ids: pd.Series | None

    def summary(self) -> str:
        """What was read, in a sentence."""
        kinds = self.columns["read_as"]
        parts = [f"{len(self.y):,} labelled rows", f"classes {listing(np.unique(self.y))}"]
        for kind, title in ((NUMBER, "numbers"), (CATEGORY, "categories")):
            if (kinds == kind).any():
                parts.append(f"{title} {listing(kinds.index[kinds == kind], 20)}")
        gaps = self.columns["missing"][kinds != UNUSED].sum()
        return f"Read {'; '.join(parts)}; missing cells {gaps:,}."


def read_problem(data: Source, new: Source | None, target: str, options: TableOptions) -> Problem:
    """Read, check and encode the tables."""

    def read(source: Source, expected: list[str]) -> Table:
        decimal = options.decimal or "."
        return read_table(
            source, expected, encoding=options.encoding, sheet=options.sheet, decimal=decimal
        )

    train = read(data, [target])
    if train.cells.shape[1] > MAX_COLUMNS:
        raise ValueError(f"{train.name} is over the limit of {MAX_COLUMNS:,} columns.")
    id_column = [] if options.id is None else [options.id]
    train.require([*options.ignore, *options.categorical, *(id_column if new is None else [])])
    labels = read_labels(train, target)
    kinds = choose_kinds(train, [target, *id_column, *options.ignore], options.categorical)
    # In name order, so that moving a column changes no result.
    ordered = sorted(kinds, key=name_key)
    numeric = [column for column in ordered if kinds[column] == NUMBER]
    categorical = [column for column in ordered if kinds[column] == CATEGORY]
    if not (features := numeric + categorical):
        raise ValueError(f"{train.name} has no column that can be used to predict {target!r}.")

    tables, ids = [train], None
    if new is not None:
        unlabelled = read(new, features + id_column)
        unlabelled.require(id_column)
        unlabelled.require(features, "Use --ignore for a column that is not a feature.")
        _surprises.warn_of_new_categories(train, unlabelled, categorical)
        _surprises.warn_of_empty_columns(unlabelled, features)
        tables.append(unlabelled)
        ids = None if options.id is None else unlabelled[options.id]
    numbers = [read_numbers(table, numeric, options.decimal) for table in tables]
    if new is not None:
        _surprises.warn_of_new_numbers(unlabelled, *numbers)
    categories = [pd.concat([table.words(column) for table in tables]) for column in categorical]
    for column, cells in zip(categorical, categories, strict=True):
        if cells.nunique() > MAX_CATEGORIES + 1:
            warn(f"Column {column!r}: all but its {MAX_CATEGORIES} commonest values count as one.")
    for table in tables:
        _surprises.warn_of_bare_rows(table, features)
    X = encode([np.concatenate([part[name] for part in numbers]) for name in numeric], categories)

    y = labels.to_numpy(dtype=object)
    return Problem(X[: len(y)], y, _describe(train, kinds), X[len(y) :], ids)


def _describe(train: Table, kinds: dict[str, str]) -> pd.DataFrame:
    present = {column: filled(train[column]) for column in kinds}
    return pd.DataFrame(
        {
            "read_as": kinds,
            "distinct": {column: cells.nunique() for column, cells in present.items()},
            "missing": {column: len(train.cells) - len(cells) for column, cells in present.items()},
        }
    ).rename_axis("column")
