"""Matplotlib displays in scikit-learn's manner, and the palette and style that they share."""

from tcmlib.plots._calibration import TCMCalibrationDisplay
from tcmlib.plots._efficiency import EfficiencyDisplay
from tcmlib.plots._isometrics import IsometricsDisplay
from tcmlib.plots._names import add_legend, as_typed
from tcmlib.plots._style import PALETTE, STYLE

__all__ = [
    "PALETTE",
    "STYLE",
    "EfficiencyDisplay",
    "IsometricsDisplay",
    "TCMCalibrationDisplay",
    "add_legend",
    "as_typed",
]
