"""The classifiers that run on a user's table, with their settings."""

from collections.abc import Mapping
from numbers import Real

import numpy as np

from tcmlib._core.levels import warn_of_too_few_rows
from tcmlib._core.types import Floats, Labels
from tcmlib.measures import MEASURES
from tcmlib.roc import ROCIsometricsClassifier
from tcmlib.tabular._table import listing
from tcmlib.tcm import TCMClassifier

Preset = float | Mapping[str, float]


def check_fraction(name: str, value: object) -> None:
    """Refuse anything but a number strictly between 0 and 1."""
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(f"{name} must be between 0 and 1 (5% is 0.05), not {value!r}.")


def check_measure_name(measure: str) -> None:
    """Refuse an unknown measure, and list the known ones."""
    if measure not in MEASURES:
        raise ValueError(f"Unknown measure {measure!r}. Choose from: {', '.join(MEASURES)}.")


def row_limit(measure: str) -> float:
    """The most labelled rows that a measure takes."""
    return MEASURES[measure]().get_params().get("max_rows") or np.inf


def make_machine(
    measure: str, n_features: int, significance: float, class_conditional: bool
) -> TCMClassifier:
    """A TCM whose settings are fixed before any label is seen, as the guarantee requires."""
    scorer = MEASURES[measure]()
    if "gamma" in scorer.get_params():
        # Squared distances between standardised rows grow with the number of features.
        scorer.set_params(gamma=1 / n_features)
    return TCMClassifier(
        scorer, significance=significance, class_conditional=class_conditional, randomized=False
    )


def fit_machine(machine: TCMClassifier, X: Floats, y: Labels) -> TCMClassifier:
    """Fit, and warn if the rows are too few for ε, which asking for p-values alone would not."""
    machine.fit(X, y)
    warn_of_too_few_rows(
        np.array([machine.significance]),
        machine.class_count_,
        machine.classes_,
        machine.class_conditional,
        "labelled rows",
    )
    return machine


def draw_taus(n_rows: int, randomized: bool, seed: int) -> Floats:
    """τ by row position: tables often repeat a row, and its copies must not share their luck."""
    return np.random.default_rng(seed).random(n_rows) if randomized else np.ones(n_rows)


def presets_by_label(preset: Preset, classes: Labels) -> dict[str, float]:
    """One checked preset for each class."""
    if isinstance(preset, Mapping):
        presets = {str(label): value for label, value in preset.items()}
    else:
        presets = dict.fromkeys(classes, preset)
    if set(presets) != set(classes):
        raise ValueError(
            f"Give one preset for all classes, or one for each of {listing(classes)}; "
            f"got presets for {listing(presets)}."
        )
    for value in presets.values():
        check_fraction("A preset", value)
    return presets


def make_isometrics(
    preset: Preset, y: Labels, seed: int, delta: float | None = None
) -> ROCIsometricsClassifier:
    """The comparison paper's classifier, with presets for the classes in ``y``."""
    presets = presets_by_label(preset, np.unique(y))
    return ROCIsometricsClassifier(preset=presets, delta=delta, random_state=seed)
