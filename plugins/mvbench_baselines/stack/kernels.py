"""The stack's kernels, as functions of each view's squared distances D_v, and their ridges."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

# Kernel values stop at exp(-30). Products of smaller ones are subnormal, and very slow.
_LEAST_EXPONENT = -30.0
_LEAST_SPREAD = 1e-3


@dataclass(frozen=True)
class Decay:
    """One view's kernel: exp(-gamma D), or exp(-gamma sqrt(D)) if `root`."""

    gamma: float
    root: bool = False

    def exponent(self, distances: np.ndarray) -> np.ndarray:
        return -self.gamma * (np.sqrt(distances) if self.root else distances)


@dataclass(frozen=True, eq=False)
class MemberKernel:
    """The mean of some views' kernels, or their geometric mean if `product`. Its diagonal is 1."""

    decays: Mapping[int, Decay]
    relative_ridge: float
    product: bool = False

    @property
    def views(self) -> list[int]:
        return list(self.decays)

    def __call__(self, distances: Mapping[int, np.ndarray]) -> np.ndarray:
        exponents = (decay.exponent(distances[view]) for view, decay in self.decays.items())
        terms = exponents if self.product else map(_exp_in_place, exponents)
        mean = next(terms)
        for term in terms:
            mean += term
        mean /= len(self.decays)
        return _exp_in_place(mean) if self.product else mean

    def ridge(self, mean_value: float) -> float:
        """The ridge, given the kernel's mean over pairs of training rows."""
        return self.relative_ridge * max(1 - mean_value, _LEAST_SPREAD)


def member_kernels(is_sparse: Mapping[int, bool]) -> list[MemberKernel]:
    """The kernels of each of these views, and then those that join them."""
    main, gaussian, kernels = {}, {}, []
    for view, sparse in is_sparse.items():
        if sparse:
            main[view] = gaussian[view] = Decay(1.0)
            kernels.append(MemberKernel({view: main[view]}, 0.5))
        else:
            main[view], gaussian[view] = Decay(1.0, root=True), Decay(2.0)
            kernels.append(MemberKernel({view: main[view]}, 0.1))
            kernels.append(MemberKernel({view: gaussian[view]}, 0.1))
    if len(is_sparse) < 2:
        return kernels
    if all(is_sparse.values()):
        return [*kernels, MemberKernel(main, 0.3), MemberKernel(gaussian, 0.3, product=True)]
    return [
        *kernels,
        MemberKernel(main, 0.05),
        MemberKernel(gaussian, 0.1),
        MemberKernel(gaussian, 0.05, product=True),
    ]


def _exp_in_place(exponents: np.ndarray) -> np.ndarray:
    np.maximum(exponents, _LEAST_EXPONENT, out=exponents)
    return np.exp(exponents, out=exponents)
