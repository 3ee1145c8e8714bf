"""The SVM measure's fast path: each new row is an update of the training solution."""

from collections.abc import Iterator
from functools import reduce
from typing import Self

import numpy as np

from tcmlib._core.types import Bools, Floats
from tcmlib.measures._classes import machine_classes, signs_for
from tcmlib.measures._fast.kernel_bag import KernelBag
from tcmlib.measures._svm_solver import Solution, solve_svm


class SVMBag(KernelBag):
    """Keeps each machine's solution."""

    solutions: dict[int, Solution]

    def _solve(self, before: Self | None, keep: Bools) -> None:
        solutions = {}
        for code in machine_classes(len(self.classes)):
            start = np.zeros(len(self.X))
            if before is not None:
                start[: keep.sum()] = before.solutions[code].multipliers[keep]
            signs = signs_for(self.codes, code)
            solutions[code] = solve_svm(self.gram, signs, self.measure.C, start)
        self.solutions = solutions

    def _extended_scores(self, X_new: Floats) -> Iterator[Floats]:
        columns = self._new_columns(X_new)
        # A machine tells only its own class from the rest, however many labels are tried.
        both_ways = {
            code: one.extended_multipliers(columns) for code, one in self.solutions.items()
        }
        for tried in range(len(self.classes)):
            yield reduce(np.add, (ways[int(tried == code)] for code, ways in both_ways.items()))
