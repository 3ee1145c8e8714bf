"""The one palette and figure style of the displays, the widgets and the book."""

import os
from typing import Any

from cycler import cycler

#: Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness, and a
#: grey. Blue circles are the negative (first) class, vermillion squares the positive one, and grey
#: is an abstention.
PALETTE: dict[str, str] = {
    "blue": "#0072B2",
    "vermillion": "#D55E00",
    "green": "#009E73",
    "orange": "#E69F00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "yellow": "#F0E442",
    "black": "#000000",
    "grey": "#767676",
}

#: Settings for ``plt.style.use`` or ``plt.style.context``. Figures bring their own white
#: background, so that they can be read on a dark page, and are narrow enough for a phone.
STYLE: dict[str, Any] = {
    "axes.prop_cycle": cycler(color=list(PALETTE.values())),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # Finding the height for each title takes a sixth of a figure's time.
    "grid.color": "#E8E8E8",
    "figure.constrained_layout.use": True,
    "figure.dpi": 110,
    "figure.facecolor": "white",
    "figure.figsize": (6.0, 3.8),
    "font.size": 11,
    "legend.edgecolor": "none",
    "legend.fontsize": "small",
    "legend.framealpha": 0.85,
    "lines.linewidth": 1.8,
    "savefig.facecolor": "white",
}


def building_book() -> bool:
    """Whether this kernel runs a chapter for the book, whose pages show figures their own way."""
    return "TCMLIB_BUILDING_BOOK" in os.environ
