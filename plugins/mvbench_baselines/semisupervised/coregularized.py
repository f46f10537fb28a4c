"""What the co-regularised learners share: a kernel and a penalised function for each view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from mvbench import Unsuitable, Views
from mvbench.learning import (
    Abilities,
    Coef0,
    Degree,
    Gamma,
    KernelName,
    Landmarks,
    MultiViewClassifier,
    MultiViewEstimator,
    Scale,
    Training,
    kernels_for,
)
from mvbench.parameters import for_each_view, number, one_of, per_view
from mvbench_baselines.semisupervised.coupling import warn_of_round_off
from mvbench_baselines.semisupervised.spaces import Space

Agreement = Annotated[Any, number(at_least=0) | one_of("auto")]
Ridges = Annotated[Any, per_view(number(above=0))]


def check_two_views(model: Any, X: Views) -> None:
    """Raise unless there are views to agree with each other."""
    if X.n_views < 2:
        raise Unsuitable(
            f"{type(model).__name__} needs at least two views, and these data have one. "
            "Split it with a view generator such as random-feature."
        )


def agreement_weight(agreement: float | str, n_labeled: int, n_rows: int) -> float:
    """The weight as a number. `auto` makes the unlabelled rows count as much as the labelled."""
    return n_labeled / max(1, n_rows - n_labeled) if agreement == "auto" else float(agreement)


@dataclass(kw_only=True, repr=False, eq=False)
class CoRegularized(MultiViewEstimator):
    """A learner that pays ridge_v |w_v|^2 for each view's function.

    Attributes
    ----------
    functions_ : a `ViewFunction` for each view.
    """

    abilities = Abilities(min_views=2, sparse=True, unlabeled=True)

    scale: Scale = "none"
    kernel: KernelName = "linear"
    gamma: Gamma = "scale"
    degree: Degree = 3
    coef0: Coef0 = 0.0
    landmarks: Landmarks = None
    ridge: Ridges = 0.1

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        check_two_views(self, X)
        for_each_view("ridge", self.ridge, X.n_views)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        rows, widths = len(X) + n_unlabeled, X.widths
        kernels = for_each_view("kernel", self.kernel, X.n_views)
        if self.landmarks:
            pairs = zip(kernels, widths, strict=True)
            widths = [width if k == "linear" else min(self.landmarks, rows) for k, width in pairs]
        if _are_narrow(["linear"] if self.landmarks else kernels, widths, rows):
            return 8.0 * (3 * rows * sum(widths) + 3 * sum(widths) ** 2)
        return 8.0 * (2 * X.n_views + 1) * rows**2

    def _grid_order(self, training: Training) -> str:
        own = {name: value for name, value in self.get_params().items() if name != "c"}
        return repr((self.kernel, self.gamma, self.degree, self.coef0, self.ridge, own))

    def _spaces(self, training: Training, intercept: bool = False) -> list[Space]:
        """Each view's, on the labelled rows and then the unlabelled."""
        rows = training.cache.get("rows", None, lambda: training.all_views)
        kernels = kernels_for(self, rows)
        primal = _are_narrow([kernel.name for kernel in kernels], rows.widths, len(rows))
        pairs = zip(kernels, rows.arrays, strict=True)
        return training.cache.get(
            "spaces", (kernels, intercept), lambda: [Space(*e, intercept, primal) for e in pairs]
        )

    def _ridges(self, spaces: list[Space]) -> list[float]:
        """Each view's ridge. Warns if it is too small to count beside the kernel's values."""
        ridges = for_each_view("ridge", self.ridge, len(spaces))
        if any(r < np.finfo(float).eps * s.largest for r, s in zip(ridges, spaces, strict=True)):
            warn_of_round_off()
        return ridges


@dataclass(kw_only=True, repr=False, eq=False)
class CoRegularizedClassifier(CoRegularized, MultiViewClassifier):
    """A co-regularised learner of one class against the rest."""


def _are_narrow(kernels: Sequence[str], widths: Sequence[int], rows: int) -> bool:
    return set(kernels) == {"linear"} and max(widths) <= rows
