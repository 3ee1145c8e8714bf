"""Run the papers' studies and write all that they give."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from tcmlib.experiments._engine.names import chosen, gather
from tcmlib.experiments._engine.output import write_reports
from tcmlib.experiments._engine.runner import Runner

PAPERS = ("offline", "comparison")


def reproduce(
    out: str | PathLike[str],
    *,
    papers: str | Iterable[str] | None = None,
    datasets: Any = None,
    measures: Any = None,
    seed: int = 0,
    select: bool = False,
    download: bool = False,
    protocol: str = "paper",
    runner: Runner | None = None,
    grids: Mapping[str, Any] | None = None,
    scorer: Any = None,
) -> list[Path]:
    """Recompute the papers' tables, figures and verdicts, and write them into a folder.

    Parameters
    ----------
    out : path
        The folder. It is made if need be, and files of the same names in it are replaced.
    papers : {"offline", "comparison"} or a list of them, optional
        Both by default.
    datasets, measures : str or list, optional
        Run these alone: names, or your own as the studies take them. A paper that uses none of
        them is left out.
    seed : int, default=0
        Fixes the folds and every random choice.
    select : bool, default=False
        Redo the grid searches, instead of reading their outcome from the package.
    download : bool, default=False
        Fetch gina and the full challenge sets from OpenML, for the comparison paper.
    protocol : {"paper", "per_fold", "transductive"}, default="paper"
        The rows on which LDA is fitted, for the comparison paper's tables.
    runner : Runner, optional
        Where the work is done. By default in this process, with the cache.
    grids, scorer : optional
        As in the studies. Only the comparison has a scorer.

    Returns
    -------
    list of Path
        The files written.
    """
    chosen("protocol", protocol, import_module("tcmlib.experiments.comparison").PROTOCOLS)
    studies = {
        paper: import_module(f"tcmlib.experiments.{paper}._report")
        for paper in chosen("paper", papers, PAPERS)
    }
    known = [name for study in studies.values() for name in study.DATASETS]
    datasets, own_data = gather("dataset", datasets or known, known, {}, lambda data: data)
    known = [name for study in studies.values() for name in study.MEASURES]
    measures, own = gather("measure", measures or known, [*known, "ridge"], {}, lambda thing: thing)
    chosen("measure in grids:", grids, [*measures, *["scorer"] * (scorer is not None)])

    runner = runner or Runner()
    settings = {"seed": seed, "select": select, "download": download, "protocol": protocol}
    plans = {}
    for paper, study in studies.items():
        its_data = [*(name for name in study.DATASETS if name in datasets), *own_data.items()]
        its_measures = [
            *(name for name in [*study.MEASURES, "ridge"] if name in measures),
            *own.items(),
        ]
        if its_data and its_measures:
            options = settings | {"runner": runner, "grids": grids or {}, "scorer": scorer}
            plans[paper] = study.plan(its_data, its_measures, **options)
    if scorer is not None and "comparison" not in plans:
        raise ValueError("A scorer is for the comparison paper, which this run leaves out.")
    if not plans:
        raise ValueError(f"Neither paper runs {', '.join(measures)} on {', '.join(datasets)}.")

    # A folder that cannot be written fails now, and not after minutes of work.
    folder = Path(out).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=folder).close()

    reports = {paper: report() for paper, report in plans.items()}
    return write_reports(folder, reports, settings | {"seed": int(seed)}, runner)
