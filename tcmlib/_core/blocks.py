"""Work through rows in blocks that fit the processor's cache, on one core or several."""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits


def map_blocks(
    function: Callable[[Any], NDArray[Any]],
    rows: NDArray[Any],
    block_size: int,
    n_jobs: int | None = None,
    prefer: str = "threads",
) -> NDArray[Any]:
    """Apply a function to consecutive blocks of rows, and join the results."""
    if len(rows) == 1:  # As in every step on-line.
        return function(rows)
    n_workers = min(effective_n_jobs(n_jobs), len(rows))
    blocks = np.array_split(rows, max(n_workers, -(-len(rows) // block_size), 1))
    if n_workers <= 1:
        return np.concatenate([function(block) for block in blocks])
    # Each worker has a core already; BLAS's own threads would fight over them.
    with threadpool_limits(1):
        parallel = Parallel(n_jobs=n_workers, prefer=prefer)
        return np.concatenate(parallel(delayed(function)(block) for block in blocks))
