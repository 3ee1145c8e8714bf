"""The result of an evaluation, as tables, text, figures and files."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from tcmlib._io.files import write_files
from tcmlib._io.tables import csv_text
from tcmlib.tabular._promises import EVERY_CLASS, OVERALL, RULE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tcmlib evaluation</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: auto; padding: 1rem }}
img {{ width: 100%; max-width: 46rem }}
div {{ overflow-x: auto }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ border-bottom: 1px solid #ccc; padding: 0.2rem 0.6rem; text-align: left }}
</style>
<h1>Which method keeps its promise with the fewest uncertain rows?</h1>
<p>{promises}</p>
<ul>{verdicts}</ul>
<p>{rule}</p>
{figures}
<h2>Every method</h2>
<div>{table}</div>
<h2>How the columns were read</h2>
<div>{columns}</div>
</html>
"""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What :func:`evaluate_table` found. ``print`` it for the table and the verdicts.

    Attributes
    ----------
    table : DataFrame
        By method and scope (``"overall"`` or ``"class LABEL"``): the number of ``rows``; the
        shares of them whose set misses the true label (``error``), has several labels
        (``uncertain``) or none (``empty``); the share of single-label answers that are right
        (``precision``; for a class, of the answers that name it); whether the promise was ``kept``
        here, within sampling noise; and whether theory has it ``guaranteed``.
    best : DataFrame
        By scope, the method that kept its promise with the fewest uncertain rows, with the
        ``options`` that choose it in ``tcmlib predict``; NaN where none did. The scope
        ``"every class"`` asks for the promise in all classes at once.
    curves : DataFrame
        The plain TCMs' rates, by method and significance level.
    columns : DataFrame
        How each column was read.
    significance : float
        The TCMs' ε.
    presets : dict
        The ROC isometrics' precision for each label.
    """

    table: pd.DataFrame
    best: pd.DataFrame
    curves: pd.DataFrame
    columns: pd.DataFrame
    significance: float
    presets: dict[str, float]

    def __repr__(self) -> str:
        shown = self._shown()
        tables = [
            f"{scope}\n{shown.xs(scope, level='scope').rename_axis(None).to_string()}"
            for scope in shown.index.unique("scope")
        ]
        heading = "Keeps its promise with the fewest uncertain rows:"
        verdicts = "\n  ".join([heading, *self._verdicts()])
        return "\n\n".join([self._promises(), *tables, RULE, verdicts])

    def plot(self) -> "Figure":
        """Draw each method's share of wrong and of uncertain sets, overall and by class."""
        from tcmlib.tabular._figures import plot_methods

        return plot_methods(self.table, self.significance)

    def plot_curves(self) -> "Figure":
        """Draw the plain TCMs' shares of wrong and of uncertain sets against ε."""
        from tcmlib.tabular._figures import plot_curves

        return plot_curves(self.curves, self.significance)

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write ``report.html``, ``evaluation.csv``, ``best.csv`` and the figures; list them."""
        images = {"methods.png": (_png(self.plot()), "Wrong and uncertain sets of each method")}
        if not self.curves.empty:
            images["curves.png"] = _png(self.plot_curves()), "Wrong and uncertain sets against ε"
        page = _PAGE.format(
            promises=escape(self._promises()),
            verdicts="".join(f"<li>{escape(line)}</li>" for line in self._verdicts()),
            rule=escape(RULE),
            figures="\n".join(
                f'<img alt="{alt}" src="data:image/png;base64,{b64encode(png).decode()}">'
                for png, alt in images.values()
            ),
            table=self._shown().to_html(border=0),
            columns=self.columns.reset_index().to_html(border=0, index=False),
        )
        files = {
            "report.html": page.encode(),
            "evaluation.csv": csv_text(self.table.reset_index()).encode(),
            "best.csv": csv_text(self.best.reset_index()).encode(),
        }
        files |= {name: png for name, (png, _) in images.items()}
        return write_files(Path(folder), files)

    def _promises(self) -> str:
        low, high = min(self.presets.values()), max(self.presets.values())
        preset = f"{100 * low:g}%" + (f" to {100 * high:g}%, by class" if high > low else "")
        return (
            f"The TCMs promise an error of at most {100 * self.significance:g}%. "
            f"ROC isometrics aim at a precision of {preset}."
        )

    def _shown(self) -> pd.DataFrame:
        rates = self.table[["error", "uncertain", "empty", "precision"]]
        answers = self.table[["kept", "guaranteed"]]
        return self.table.assign(
            **rates.map("{:.1%}".format, na_action="ignore").fillna("-"),
            **answers.map(lambda answer: "yes" if answer else "no"),
        )

    def _verdicts(self) -> list[str]:
        lines = []
        for scope, best in self.best.iterrows():
            where = {OVERALL: "Overall", EVERY_CLASS: "In every class at once"}.get(
                scope, f"In {scope}"
            )
            if pd.isna(best["method"]):
                lines.append(f"{where}: none of these methods.")
                continue
            caution = "" if best["guaranteed"] else "; observed, not guaranteed"
            lines.append(
                f"{where}: {best['method']} ({best['uncertain']:.1%} uncertain, "
                f"{best['error']:.1%} error{caution}). Options: {best['options']}"
            )
        return lines


def _png(figure: "Figure") -> bytes:
    content = BytesIO()
    figure.savefig(content, format="png", dpi=150)
    return content.getvalue()
