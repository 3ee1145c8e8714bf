"""What the perceptron's and the SVM's fast paths share: a kernel matrix that follows the rows."""

from typing import Self

import numpy as np

from tcmlib._core.types import Bools, Floats
from tcmlib.measures._fast.bag import FastBag
from tcmlib.measures._kernels import submatrix

# Spare rows and columns, which save copying the matrix for every row that is learnt.
_SPARE = 64


class KernelBag(FastBag):
    """Keeps the kernel matrix, in the top left corner of ``gram``."""

    def _train(self) -> None:
        self.gram = self.measure.kernel_matrix(self.X, self.X)
        self._solve(None, np.ones(0, dtype=bool))

    def _solve(self, before: Self | None, keep: Bools) -> None:
        """Train the machines. The first rows are those that ``keep`` marks in the earlier bag."""
        raise NotImplementedError

    def _learn(self, before: Self) -> None:
        old, n = len(before.X), len(self.X)
        if n > len(self.gram):
            self.gram = np.zeros((n + _SPARE, n + _SPARE))
            self.gram[:old, :old] = before.gram[:old, :old]
        added = self.measure.kernel_matrix(self.X[old:], self.X)
        self.gram[old:n, :n], self.gram[:n, old:n] = added, added.T
        self._solve(before, np.ones(old, dtype=bool))

    def _unlearn(self, before: Self, keep: Bools) -> None:
        self.gram = submatrix(before.gram, np.flatnonzero(keep))
        self._solve(before, keep)

    def _new_columns(self, X_new: Floats) -> Floats:
        """Each new row's kernel with the training rows and, last, with itself."""
        n = len(self.X)
        columns = np.empty((len(X_new), n + 1))
        columns[:, :n] = self.measure.kernel_matrix(X_new, self.X)
        columns[:, n] = self.measure.kernel_matrix(X_new, X_new).diagonal()
        return columns

    def _block_size(self) -> int:
        return 256  # The new rows' kernel with each other grows with its square.
