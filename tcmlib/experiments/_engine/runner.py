"""Run units of work: from the cache if they are there, else through joblib or Dask."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

from tcmlib._core.extras import require_extra
from tcmlib._io.cache import cache_folder
from tcmlib.experiments._engine.fingerprint import Fingerprint
from tcmlib.experiments._engine.store import Store
from tcmlib.experiments._engine.units import Arrays, Unit, compute

Name = TypeVar("Name", bound=Hashable)


@dataclass
class Runner:
    """Where a study's work is done. No setting here changes a number.

    Parameters
    ----------
    n_jobs : int, default=1
        Processes on this machine; -1 is one for each core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work. They need the same
        tcmlib installed, and no shared disk.
    cache : bool, default=True
        Keep each finished unit, and reuse those kept, in the folder that ``TCMLIB_CACHE`` names
        or else in the user's cache folder. Work is not kept if your measure reads a file, or uses
        a library other than NumPy, SciPy, pandas and scikit-learn: an edit there could not be seen.
    progress : bool, default=False
        Show progress bars on standard error.

    Attributes
    ----------
    n_computed, n_reused : int
        The units that this runner has computed, and has read from the cache.
    """

    n_jobs: int = 1
    scheduler: str | None = None
    cache: bool = True
    progress: bool = False
    n_computed: int = field(default=0, init=False)
    n_reused: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        if self.n_jobs == 0:
            raise ValueError("The number of jobs cannot be 0. Give 1 or more, or -1 for all cores.")
        if self.scheduler is not None:
            require_extra("dask", "distributed")

    def run(
        self, units: Mapping[Name, Unit], description: str = "", memory: Any = None
    ) -> dict[Name, Arrays]:
        """Get each unit's result under its name. Units start in the order given.

        ``memory`` is a dict that keeps the results between calls.
        """
        known: dict[int, Fingerprint] = {}
        keys = {name: unit.key(known) for name, unit in units.items()}
        done = {} if memory is None else memory
        new = {keys[name]: unit for name, unit in units.items() if keys[name] not in done}
        store = Store(cache_folder()) if self.cache else None
        for key, unit in new.items():
            if store and unit.sure and (found := store.load(key)) is not None:
                done[key] = found
                self.n_reused += 1
        waiting = {key: unit for key, unit in new.items() if key not in done}
        with tqdm(
            desc=description,
            total=len(new),
            initial=len(new) - len(waiting),
            unit="unit",
            disable=not (self.progress and new),
        ) as bar:
            for key, result in self._compute(waiting) if waiting else ():
                done[key] = result
                self.n_computed += 1
                bar.update()
                try:
                    if store and waiting[key].sure:
                        store.save(key, result)
                except OSError as error:
                    warnings.warn(
                        f"Results are not being cached: {error}. "
                        "Set TCMLIB_CACHE to a folder that can be written.",
                        stacklevel=1,
                    )
                    store = None
        return {name: done[key] for name, key in keys.items()}

    def _compute(self, units: dict[str, Unit]) -> Iterator[tuple[str, Arrays]]:
        if self.scheduler is not None:
            from tcmlib.experiments._engine.cluster import compute_on_cluster

            return compute_on_cluster(units, self.scheduler)
        # One unit a batch, so that each is saved as soon as it is finished. Memory maps are off
        # because they are read-only, and numba would compile everything again for them.
        parallel = Parallel(
            self.n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        return parallel(delayed(compute)(key, unit) for key, unit in units.items())
