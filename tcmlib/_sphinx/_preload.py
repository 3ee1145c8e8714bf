"""Imported once by the process from which the chapters' kernels are forked."""

import os
from importlib import import_module

from tcmlib._sphinx.kernels import KERNEL_ENVIRONMENT

# Numerical libraries read their number of threads as they load.
os.environ.update(KERNEL_ENVIRONMENT)
for _name in [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "tcmlib.experiments.comparison",
    "tcmlib.experiments.offline",
    "tcmlib.notebook",
    "tcmlib.widgets",
]:
    import_module(_name)
import_module("numba.core.registry").cpu_target.target_context.refresh()
