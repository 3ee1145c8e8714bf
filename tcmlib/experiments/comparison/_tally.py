"""From prediction sets to counts, and from counts to the paper's rates.

Repeats are pooled by averaging their counts. A count then stays a number of distinct rows, which
is what a standard error needs: repeats share their rows, so they add no new ones.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from tcmlib._core.types import Bools, Floats, Ints

N_NEAR = 10
SIDES = ("negative", "positive")

# Each value is a number, or has one entry a preset.
Counts = dict[str, Any]


def _mean(repeats: Sequence[Counts]) -> Counts:
    return {name: np.mean([own[name] for own in repeats], axis=0) for name in repeats[0]}


def _frame(counts: Sequence[Counts], columns: str) -> pd.DataFrame:
    frames = [pd.DataFrame(own) for own in counts]
    stacked = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
    return stacked.reindex(columns=columns.split())


def count_sets(y: Ints, sets: Bools, is_roc: bool) -> Counts:
    """Count sets of shape (row, class, preset).

    A TCM is judged on every row of a class, and ROC isometrics on the rows that they give it.
    """
    right, single = sets[np.arange(len(y)), y], sets[:, 0] != sets[:, 1]
    masks = {"single": single, "single_right": single & right}
    for label, side in enumerate(SIDES):
        own = np.broadcast_to((y == label)[:, None], right.shape)
        judged = single & sets[:, label] if is_roc else own
        masks |= {f"{side}_rows": judged, f"{side}_right": judged & right}
    return {name: mask.sum(axis=0) for name, mask in masks.items()} | {"rows": len(y)}


def count_repeats(y: Ints, sets: Sequence[Bools], outputs: Sequence[Mapping[str, Any]]) -> Counts:
    """The mean counts of some repeats, from their sets and their units' outputs."""
    is_roc = "reachable" in outputs[0]
    counts = _mean([count_sets(y, own, is_roc) for own in sets])
    if is_roc:
        reached = np.mean([own["reachable"] for own in outputs], axis=(0, 1))
        counts |= {f"{side}_reached": share for side, share in zip(SIDES, reached, strict=True)}
        variances = np.ma.masked_invalid([own["draw_variance"] for own in outputs])
        counts["draw_std"] = np.sqrt(variances.mean(axis=0).filled(np.nan))
    return counts


def rates(counts: Sequence[Counts]) -> pd.DataFrame:
    """The frame of ``ComparisonStudy.results``. A rate among no rows is NaN."""
    kept = "rows negative_rows positive_rows negative_reached positive_reached draw_std"
    keys = "dataset method preset"
    frame = _frame(counts, f"{keys} {kept} negative_right positive_right single single_right")
    judged = frame["negative_rows"] + frame["positive_rows"]
    negative, positive = (frame[f"{side}_right"] / frame[f"{side}_rows"] for side in SIDES)
    return (
        frame[keys.split()]
        .assign(
            performance=(frame["negative_right"] + frame["positive_right"]) / judged,
            negative=negative,
            positive=positive,
            difference=positive - negative,
            efficiency=frame["single"] / frame["rows"],
            accuracy=frame["single_right"] / frame["single"],
            judged_rows=judged,
        )
        .join(frame[kept.split()])
    )


def _count_shared(positions: Floats, radius: Floats, first: Bools, second: Bools) -> list[int]:
    """The rows left by the method that leaves fewer, and those that the other leaves, or nearly."""
    fewer, more = sorted([first, second], key=np.count_nonzero)
    others = np.flatnonzero(more)[np.argsort(positions[more])]
    # If any of the others is near a row, so is the closest on that side.
    after = np.searchsorted(positions[others], positions[fewer])
    closest = others[np.clip([after - 1, after], 0, len(others) - 1)]
    gaps = np.abs(positions[closest] - positions[fewer])
    near = (gaps <= np.minimum(radius[closest], radius[fewer]) * (1 + 1e-9)).any(axis=0)
    return [fewer.sum(), (fewer & more).sum(), near.sum()]


def count_overlaps(positions: Floats, y: Ints, tcm: Any, roc: Any) -> Counts:
    """The mean counts of Table 5, from who is left unclassified, of shape (repeat, row, preset).

    Two rows are near if each is among the ten nearest neighbours of the other, ties included.
    """
    column = positions[:, None]
    radius = KDTree(column).query(column, [N_NEAR + 1])[0][:, 0]
    inside = (column >= positions[y == 1].min()) & (column <= positions[y == 0].max())
    repeats = []
    for left in zip(tcm, roc, strict=True):
        by_preset = zip(left[0].T, left[1].T, strict=True)
        shared = np.transpose([_count_shared(positions, radius, *pair) for pair in by_preset])
        counts = dict(zip(("rows", "identical", "approximate"), shared, strict=True))
        for method, own in zip(("tcm", "roc"), left, strict=True):
            counts |= {method: own.sum(axis=0), f"{method}_inside": (own & inside).sum(axis=0)}
        repeats.append(counts)
    return _mean(repeats)


def overlap_rates(counts: Sequence[Counts]) -> pd.DataFrame:
    """The frame of ``ComparisonStudy.overlap``."""
    among = {"identical": "rows", "approximate": "rows", "tcm_inside": "tcm", "roc_inside": "roc"}
    frame = _frame(counts, "dataset preset rows tcm roc " + " ".join(among))
    shares = {name: frame[name] / frame[total] for name, total in among.items()}
    return frame[["dataset", "preset", "rows"]].assign(**shares)
