"""Run the notebooks side by side into MyST-NB's cache, before Sphinx reads them one by one."""

import os
import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from joblib import cpu_count
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn, JupyterCacheAbstract
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from tcmlib._io.kernels import kernel_config
from tcmlib._sphinx.kernels import KERNEL_ENVIRONMENT, ChapterKernelManager, start_server
from tcmlib._sphinx.sources import notebook_cache

logger = logging.getLogger(__name__)

# Several chapters share each study, so it is run first, into the experiments' cache.
_STUDIES = {
    "OfflineStudy": """
from tcmlib.experiments.offline import OfflineStudy
study = OfflineStudy(runner=runner)
study.vary(measures="svm").table1()  # Meanwhile the other study compiles what both need.
study.table1(), study.perceptron_order(), study.empty_sets(), study.online()
study.table2_variants()""",
    "ComparisonStudy": """
from tcmlib.experiments.comparison import ComparisonStudy
study = ComparisonStudy(runner=runner)
study.results(None), study.accuracy(), study.table("protocols"), study.table("naive_bayes")""",
}


class NotebookError(SphinxError):
    """A chapter raised an exception."""

    category = "Notebook error"


def key_cache_by_library(app: Sphinx, config: Config) -> None:
    """The cache looks at a notebook's code alone, so give each state of the library its own."""
    if config.nb_execution_cache_path:
        return
    current = notebook_cache(Path(app.doctreedir).parent)
    for stale in set(current.parent.glob("*/")) - {current}:
        shutil.rmtree(stale)
    config.nb_execution_cache_path = str(current)


def fill_cache(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Execute those notebooks about to be read that the cache lacks, one on each core."""
    if app.config.nb_execution_mode != "cache":
        return
    cache = get_cache(app.config.nb_execution_cache_path)
    paths = [Path(env.doc2path(name)) for name in docnames]
    excluded = app.config.nb_execution_excludepatterns
    notebooks = {
        path: nbformat.read(path, as_version=4)
        for path in paths
        if path.suffix == ".ipynb" and not any(map(path.match, excluded))
    }
    missing = {path: each for path, each in notebooks.items() if not _is_cached(cache, each)}
    names = _STUDIES if app.config.tcmlib_warm_studies else {}
    needs = {
        path: [name for name in names if any(name in cell.source for cell in notebook.cells)]
        for path, notebook in missing.items()
    }
    if missing:
        start_server()
    timeout, failures = app.config.nb_execution_timeout, []
    with ThreadPoolExecutor(cpu_count()) as pool:
        studies = {
            name: pool.submit(_run_study, name, timeout)
            for name in names
            if any(name in needed for needed in needs.values())
        }
        # First the chapters that need not wait, and the long ones before the short.
        order = sorted(missing, key=lambda path: (bool(needs[path]), -len(missing[path].cells)))
        running = {
            pool.submit(_execute, missing[path], timeout, *map(studies.get, needs[path])): path
            for path in order
        }
        try:
            for finished in as_completed(running):
                path = running[finished]
                try:
                    seconds = finished.result()
                except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                    failures.append(f"{path.name} failed.\n{error}")
                    continue
                logger.info(f"Executed {path.name} in {seconds:.1f} s")
                bundle = CacheBundleIn(
                    missing[path], str(path), data={"execution_seconds": seconds}
                )
                cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
        finally:
            pool.shutdown(cancel_futures=True)
    if failures:
        raise NotebookError("\n".join(failures))


def _run_study(name: str, timeout: int) -> None:
    jobs = max(1, cpu_count() // len(_STUDIES))
    code = f"from tcmlib.experiments import Runner\nrunner = Runner({jobs}){_STUDIES[name]};"
    seconds = _execute(new_notebook(cells=[new_code_cell(code)]), timeout)
    logger.info(f"Ran {name} in {seconds:.1f} s")


def _is_cached(cache: JupyterCacheAbstract, notebook: nbformat.NotebookNode) -> bool:
    try:
        cache.match_cache_notebook(notebook)
    except KeyError:
        return False
    return True


def _execute(notebook: nbformat.NotebookNode, timeout: int, *after: Future | None) -> float:
    for study in filter(None, after):
        study.result()
    start = time.perf_counter()
    with TemporaryDirectory() as folder, kernel_config() as config:
        client = NotebookClient(
            notebook,
            timeout=timeout,
            config=config,
            kernel_manager_class=ChapterKernelManager,
            # Timings would go into the cells' metadata, which is part of the cache's key.
            record_timing=False,
            # The page holds each figure's data already; the widget state would hold it again.
            store_widget_state=False,
        )
        client.execute(cwd=folder, env=os.environ | KERNEL_ENVIRONMENT)
    return time.perf_counter() - start
