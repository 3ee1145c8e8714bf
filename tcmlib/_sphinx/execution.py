"""Run the notebooks side by side into MyST-NB's cache, before Sphinx reads them one by one."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from joblib import cpu_count
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn, JupyterCacheAbstract
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from tcmlib._io.cache import source_digest
from tcmlib._io.kernels import kernel_config
from tcmlib.plots._style import BOOK_VARIABLE

logger = logging.getLogger(__name__)

# Each kernel has a core to itself, so numerical libraries should not start threads of their own.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class NotebookError(SphinxError):
    """A chapter raised an exception."""

    category = "Notebook error"


def key_cache_by_library(app: Sphinx, config: Config) -> None:
    """The cache looks at a notebook's code alone, so give each state of the library its own."""
    if config.nb_execution_cache_path:
        return
    caches = Path(app.doctreedir).parent / ".jupyter_cache"
    current = caches / source_digest("**/*")
    for stale in set(caches.glob("*/")) - {current}:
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
    if missing and app.config.tcmlib_warm_studies:
        _warm_studies()
    failures = []
    with ThreadPoolExecutor(cpu_count()) as pool:
        running = {
            pool.submit(_execute, notebook, app.config.nb_execution_timeout): path
            for path, notebook in missing.items()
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


def _warm_studies() -> None:
    """Fill the experiments' cache on every core, so that no two chapters compute one study."""
    from tcmlib.experiments import Runner
    from tcmlib.experiments.comparison import ComparisonStudy
    from tcmlib.experiments.offline import OfflineStudy

    logger.info("Running the papers' studies, unless they are cached")
    start = time.perf_counter()
    runner = Runner(n_jobs=-1)
    OfflineStudy(runner=runner).verdicts()
    comparison = ComparisonStudy(runner=runner)
    comparison.results(None)
    comparison.accuracy()
    comparison.table("protocols")
    comparison.verdicts()
    logger.info(f"Ran the shared studies in {time.perf_counter() - start:.1f} s")


def _is_cached(cache: JupyterCacheAbstract, notebook: nbformat.NotebookNode) -> bool:
    try:
        cache.match_cache_notebook(notebook)
    except KeyError:
        return False
    return True


def _execute(notebook: nbformat.NotebookNode, timeout: int) -> float:
    start = time.perf_counter()
    environment = {**os.environ, **_ONE_THREAD, BOOK_VARIABLE: "1"}
    environment.pop("MPLBACKEND", None)  # Let the kernel draw inline.
    with TemporaryDirectory() as folder, kernel_config() as config:
        # Timings would go into the cells' metadata, which is part of the cache's key.
        client = NotebookClient(notebook, timeout=timeout, record_timing=False, config=config)
        client.execute(cwd=folder, env=environment)
    # The page holds each figure's data already; the widget state would hold it again.
    notebook.metadata.pop("widgets", None)
    return time.perf_counter() - start
