"""How a notebook's cells appear on the page."""

from itertools import groupby

import nbformat
from docutils import nodes
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx
from sphinx.util import logging

logger = logging.getLogger(__name__)

_BOXES = {
    "exercise": ('<div class="exercise">', "</div>"),
    "solution": ('<details class="solution"><summary>Solution</summary>', "</details>"),
}


def _box_of(cell: nbformat.NotebookNode) -> str | None:
    return next((tag for tag in cell.metadata.get("tags", []) if tag in _BOXES), None)


def box_exercises(app: Sphinx, docname: str, source: list[str]) -> None:
    """Put each run of cells tagged ``exercise`` in a box, and fold each run tagged ``solution``."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    cells: list[nbformat.NotebookNode] = []
    for box, run in groupby(notebook.cells, _box_of):
        if box is None:
            cells += run
        else:
            opening, closing = map(new_markdown_cell, _BOXES[box])
            cells += [opening, *run, closing]
    notebook.cells = cells
    source[0] = nbformat.writes(notebook)


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Use the plain-text form of each image output as its alt text, and warn if it has none."""
    for bundle in doctree.findall(nodes.container):
        if bundle.get("nb_element") != "mime_bundle":
            continue
        forms = {form["mime_type"]: form for form in bundle.findall(nodes.container, False)}
        text = forms["text/plain"].astext() if "text/plain" in forms else ""
        for image in bundle.findall(nodes.image):
            if not text or text.startswith("<"):  # Such as "<Figure size 640x380 with 1 Axes>".
                logger.warning(
                    "A figure has no alt text. Draw it with tcmlib.notebook.show(figure, alt).",
                    location=bundle,
                )
            image["alt"] = text
