"""The modules that pickles from version 0.1.0 name, whose classes have moved or gone."""

import sys
from typing import Any, Self

from tcmlib.experiments._engine.claims import Verdict as Verdict
from tcmlib.experiments._engine.runner import Runner as Runner
from tcmlib.experiments._engine.tables import Table as Table


class Runs:
    """Takes the state of a study's private part, for ``Study.__setstate__`` to read or drop."""

    def __new__(cls, *fields: Any) -> Self:
        return super().__new__(cls)


Data = Machines = _Memory = Runs

for _module in ("_runner", "_table", "_verdict", "offline._runs", "comparison._experiment"):
    sys.modules[f"tcmlib.experiments.{_module}"] = sys.modules[__name__]
