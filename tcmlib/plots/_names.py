"""Draw users' names as typed. Matplotlib reads ``$`` as maths, and hides a leading ``_``."""

import re
from collections.abc import Iterable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

# What matplotlib itself calls the things that were given no label.
_UNLABELLED = re.compile(r"|_nolegend_|_(child|container|line|collection)\d+")


def as_typed(name: object) -> str:
    r"""A name for a title, a tick or a label, in which dollar signs do not start a formula.

    Examples
    --------
    >>> print(as_typed("cost $5_$10"))
    cost \$5_\$10
    """
    return str(name).replace("$", r"\$")


def add_legend(
    on: Axes | Figure, handles: Iterable[Artist] | None = None, **options: Any
) -> Legend:
    """A legend that also lists the labels that start with an underscore.

    Parameters
    ----------
    on : Axes or Figure
        Where it goes.
    handles : list of Artist, optional
        What to list. The default is everything with a label; in a figure, each label once.
    **options
        As for ``Axes.legend``.
    """
    if handles is None:
        drawn: list[Any] = []
        for ax in on.axes if isinstance(on, Figure) else [on]:
            drawn += [*ax.lines, *ax.patches, *ax.collections, *ax.containers]
        drawn = [each for each in drawn if not _UNLABELLED.fullmatch(each.get_label() or "")]
        once = {artist.get_label(): artist for artist in drawn}
        handles = once.values() if isinstance(on, Figure) else drawn
    handles = list(handles)
    legend = on.legend(handles, [" "] * len(handles), **options)
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())
    return legend
