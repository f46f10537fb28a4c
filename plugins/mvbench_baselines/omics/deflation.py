"""A matrix that is centred and deflated without being formed, so that sparse rows stay sparse."""

from dataclasses import dataclass

import numpy as np

from mvbench import Matrix

_DIRECTIONS, _ITERATIONS = 11, 7


@dataclass(frozen=True)
class Deflated:
    """The matrix `rows - U V'`."""

    rows: Matrix
    U: np.ndarray
    V: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.U), len(self.V)

    @property
    def T(self) -> "Deflated":
        return Deflated(self.rows.T, self.V, self.U)

    def __matmul__(self, other: np.ndarray) -> np.ndarray:
        return self.rows @ other - self.U @ (self.V.T @ other)

    def less(self, u: np.ndarray, v: np.ndarray) -> "Deflated":
        """This matrix minus u v'."""
        return Deflated(self.rows, np.c_[self.U, u], np.c_[self.V, v])


def leading_direction(X: Deflated | np.ndarray) -> np.ndarray:
    """Roughly the first right singular vector, by subspace iteration (Halko et al. 2011).

    Its sign makes the largest entry of the left one positive.
    """
    is_wide = X.shape[0] < X.shape[1]
    tall = X.T if is_wide else X
    Q = np.random.RandomState(0).normal(size=(tall.shape[1], _DIRECTIONS))
    for _ in range(_ITERATIONS):
        Q = np.linalg.qr(tall.T @ (tall @ Q)).Q
    Q = np.linalg.qr(tall @ Q).Q
    short, _, turn = np.linalg.svd(tall.T @ Q, full_matrices=False)
    left, right = (short[:, 0], Q @ turn[0]) if is_wide else (Q @ turn[0], short[:, 0])
    return right * np.sign(left[np.abs(left).argmax()])
