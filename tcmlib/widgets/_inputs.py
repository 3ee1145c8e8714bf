"""Check what the figures are given, and pack it for JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tcmlib._core.levels import check_fractions
from tcmlib._core.types import Floats, Labels


def packed(values: ArrayLike) -> Any:
    """Nested lists of short numbers, with None for whatever is not finite."""
    numbers = np.round(np.asarray(values, dtype=float), 6)
    return np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist()


def stops_with(start: Any, stops: ArrayLike) -> Floats:
    """A slider's stops, with its starting value among them."""
    return np.unique(np.round(np.append(stops, start), 9))


def tidy(
    frame: pd.DataFrame,
    columns: Iterable[str],
    keys: Sequence[str] = (),
    *,
    fractions: Sequence[str] = (),
) -> pd.DataFrame:
    """A copy that has the columns, wherever its index held them, and one row for each key."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = (frame.reset_index(named) if named else frame).reset_index(drop=True)
    if missing := [name for name in (*fractions, *columns) if name not in frame]:
        found = ", ".join(map(str, frame.columns))
        raise ValueError(f"The table lacks the columns {', '.join(missing)}. It has: {found}.")
    if frame.empty:
        raise ValueError("The table has no rows.")
    if keys and frame.duplicated(keys := [key for key in keys if key in frame]).any():
        raise ValueError(f"The table must have one row for each {', '.join(keys)}.")
    for column in fractions:
        check_fractions(frame[column].dropna().astype(float), column)
    return frame


def names_of(classes: Labels, class_names: Sequence[str] | None) -> list[str]:
    """The text that stands for each class."""
    if class_names is not None and len(class_names) != len(classes):
        raise ValueError(f"There are {len(classes)} classes, but {len(class_names)} class_names.")
    return [str(name) for name in (classes if class_names is None else class_names)]
