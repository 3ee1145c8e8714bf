"""Imported once by the process from which the chapters' kernels are forked."""

import gc
from importlib import import_module

gc.set_threshold(100_000)  # At the default, Python would look for garbage a tenth of the time.
for _name in [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib_inline.backend_inline",
    "tcmlib.experiments.comparison",
    "tcmlib.experiments.offline",
    "tcmlib.notebook",
    "tcmlib.widgets",
]:
    import_module(_name)
import_module("numba.core.registry").cpu_target.target_context.refresh()
gc.freeze()  # A kernel would copy each page of memory that its collector looked at.
