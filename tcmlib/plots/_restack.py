"""Rearrange a figure's panels for a narrow screen."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# In inches. A phone shows this width at about three quarters of its size.
_NARROW = 4.7


def restack(figure: Figure) -> bool:
    """Put side-by-side panels into fewer columns. Return whether the figure changed.

    Only a plain grid is rearranged: one with no colour bar, and no panel that spans two cells.
    """
    places = [place for ax in figure.axes if (place := ax.get_subplotspec())]
    if not places or len(places) < len(figure.axes) or figure.get_layout_engine() is None:
        return False
    grid = places[0].get_gridspec()
    if any(place.get_gridspec() is not grid or place.num1 != place.num2 for place in places):
        return False
    (width, height), (rows, columns) = figure.get_size_inches(), grid.get_geometry()
    across = max(1, int(_NARROW * columns / width))
    if across >= columns:
        return False

    panels = {place.num1: ax for place, ax in zip(places[::-1], figure.axes[::-1], strict=True)}
    down = -(-rows * columns // across)
    narrow = figure.add_gridspec(down, across)
    for ax, place in zip(figure.axes, places, strict=True):
        ax.set_subplotspec(narrow[place.num1])
    for number, ax in panels.items():
        row, column = divmod(number, columns)
        _label_alone(ax, panels.get(row * columns), panels.get((rows - 1) * columns + column))
    for legend in figure.legends[:]:
        labels = [text.get_text() for text in legend.get_texts()]
        ncols = 2 if max(map(len, labels), default=0) < 20 else 1
        title = legend.get_title().get_text()
        where: Any = f"outside {'upper' if figure.get_supxlabel() else 'lower'} center"
        handles: Any = legend.legend_handles
        figure.legend(handles, labels, loc=where, ncols=ncols, title=title)
        legend.remove()
        height += 0.1
    for text in figure.texts:
        text.set_wrap(True)
    figure.set_size_inches(4 if across == 1 else _NARROW, 0.9 * height * down / rows + 0.3)
    return True


def _label_alone(ax: Axes, first_in_row: Axes | None, last_in_column: Axes | None) -> None:
    """Give a panel the labels that it used to share with its neighbours."""
    if first_in_row and ax.get_shared_y_axes().joined(ax, first_in_row):
        ax.tick_params(labelleft=True)
        ax.set_ylabel(ax.get_ylabel() or first_in_row.get_ylabel())
    if last_in_column and ax.get_shared_x_axes().joined(ax, last_in_column):
        ax.tick_params(labelbottom=True)
        ax.set_xlabel(ax.get_xlabel() or last_in_column.get_xlabel())
