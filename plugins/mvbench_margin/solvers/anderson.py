"""Anderson acceleration of the iterations u <- u + r(u), several at once (Walker & Ni 2011).

With the last few changes of r in the rows of D, and those of u + r in the rows of E, the step is

    r - E'w,   w = argmin |r - D'w|^2 + ridge |w|^2.
"""

import numpy as np

_MEMORY = 8
_OF_CHANGES, _OF_RESIDUAL = 1e-6, 1e-4  # the ridge, as shares of |D|^2 and |r|^2


class Anderson:
    """Vectors are rows in single precision, one for each iteration."""

    def __init__(self, count: int, size: int) -> None:
        self._D, self._E = np.zeros((2, count, _MEMORY, size), np.float32)
        self._products = np.zeros((count, _MEMORY, _MEMORY))
        self._residual, self._step = np.zeros((2, count, size), np.float32)
        self._steps = 0

    def step(self, r: np.ndarray) -> np.ndarray:
        """What to add to u, given its residual `r`."""
        D, E, at, step = self._D, self._E, self._steps % _MEMORY, r
        if self._steps:
            np.subtract(r, self._residual, out=D[:, at])
            np.add(D[:, at], self._step, out=E[:, at])
            self._products[:, at] = self._products[:, :, at] = (D @ D[:, at, :, None])[..., 0]
            ridge = _OF_CHANGES * self._products.trace(axis1=1, axis2=2) + np.finfo(np.float32).tiny
            ridge += _OF_RESIDUAL * np.einsum("kt,kt->k", r, r)
            system = self._products + ridge[:, None, None] * np.eye(_MEMORY)
            w = np.linalg.solve(system, D @ r[..., None]).astype(np.float32)
            step = r - (w.transpose(0, 2, 1) @ E)[:, 0]
        self._residual, self._step, self._steps = r, step, self._steps + 1
        return step

    def keep(self, mask: np.ndarray) -> None:
        """Go on with these iterations alone."""
        if not mask.all():
            self._D, self._E, self._products = self._D[mask], self._E[mask], self._products[mask]
            self._residual, self._step = self._residual[mask], self._step[mask]
