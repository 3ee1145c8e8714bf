"""What the perceptron and the SVM share: kernels, the row limit, and one-against-rest."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Self

import numpy as np
from numba import njit
from sklearn.utils import check_scalar

from tcmlib._core.types import Bools, Floats, Ints, Labels
from tcmlib.measures._bag import FastBag
from tcmlib.measures._fast.moments import encode
from tcmlib.measures.base import Measure

_TILE = 256


@njit(cache=True, nogil=True)
def _fill_kernel(
    matrix: Floats, A: Floats, columns: Floats, rbf: bool, gamma: float, degree: int
) -> None:
    """Every entry is summed in the same order, so it depends on its two rows alone.

    A BLAS product would not promise that, and one last bit can change a perceptron's run.
    """
    width, n = columns.shape
    for start in range(0, n, _TILE):
        for row in range(len(A)):
            tile = matrix[row, start : start + _TILE]
            for feature in range(width):
                value, others = A[row, feature], columns[feature, start : start + _TILE]
                if rbf:
                    for column in range(len(tile)):
                        tile[column] += (value - others[column]) ** 2
                else:
                    for column in range(len(tile)):
                        tile[column] += value * others[column]
            for column in range(len(tile)):
                if rbf:
                    tile[column] = np.exp(-gamma * tile[column])
                else:
                    tile[column] = (tile[column] / width + 1) ** degree


def check_positive(value: float, name: str) -> None:
    """Raise unless the value is a finite number above 0."""
    check_scalar(value, name, Real)
    if not 0 < value < np.inf:
        raise ValueError(f"{name} must be a finite number above 0; got {value}.")


class KernelMeasure(Measure):
    """A measure that reads the rows only through a kernel."""

    kernel: str
    gamma: float
    degree: int
    max_rows: int

    def kernel_matrix(self, A: Floats, B: Floats) -> Floats:
        """The kernel between every row of A and every row of B."""
        rows, columns = (np.array(M, dtype=np.float64, order="C") for M in (A, np.transpose(B)))
        rbf, matrix = self.kernel == "rbf", np.zeros((len(A), len(B)))
        _fill_kernel(matrix, rows, columns, rbf, float(self.gamma), int(self.degree))
        if not rbf and not -1e150 < matrix.min() <= matrix.max() < 1e150:
            raise ValueError(
                f"The polynomial kernel of degree {self.degree} overflows on this data. "
                "Standardise the features, or lower the degree."
            )
        return matrix

    def _check(self, n_rows: int) -> None:
        if self.kernel not in ("rbf", "poly"):
            raise ValueError(f"kernel must be 'rbf' or 'poly'; got {self.kernel!r}.")
        check_positive(self.gamma, "gamma")
        check_scalar(self.degree, "degree", Integral, min_val=1)
        check_scalar(self.max_rows, "max_rows", Integral, min_val=1)
        if n_rows > self.max_rows:
            raise ValueError(
                f"{type(self).__name__} keeps an n × n kernel matrix, and takes at most "
                f"max_rows={self.max_rows} training rows; got {n_rows}. Use "
                "SplitConformalClassifier for data of this size."
            )


def machine_classes(n_classes: int) -> range:
    """The class that each machine sets against the rest. Two classes need only one."""
    return range(1, 2) if n_classes == 2 else range(n_classes)


def signs_for(codes: Ints, positive: int) -> Floats:
    """+1 for the rows of one class, and −1 for the rest."""
    return np.where(codes == positive, 1.0, -1.0)


def one_against_rest(train: Callable[[Floats], Floats], y: Labels) -> Floats:
    """Extend a two-class scoring, a function of ±1 labels, by summing over the machines."""
    codes = encode(y)
    return np.sum([train(signs_for(codes, code)) for code in machine_classes(codes.max() + 1)], 0)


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
        if n > len(self.gram):  # Spare room saves copying the matrix for every row.
            self.gram = np.zeros((n + 64, n + 64))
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
        return 256


def submatrix(matrix: Floats, rows: Ints) -> Floats:
    """``matrix[np.ix_(rows, rows)]``, several times faster."""
    result = np.empty((len(rows), len(rows)))
    _gather(result, matrix, rows)
    return result


@njit(cache=True, nogil=True)
def _gather(result: Floats, matrix: Floats, rows: Ints) -> None:
    for i in range(len(rows)):
        source, target = matrix[rows[i]], result[i]
        for j in range(len(rows)):
            target[j] = source[np.uintp(rows[j])]
