"""What the co-regularised learners share: a kernel and a penalised function for each view."""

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
    MultiViewClassifier,
    Scale,
    Training,
    kernels_for,
    squared_norms,
)
from mvbench.parameters import for_each_view, number, one_of, per_view
from mvbench_baselines.semisupervised.coupling import warn_of_round_off
from mvbench_baselines.semisupervised.features import Features

Agreement = Annotated[Any, number(at_least=0) | one_of("auto")]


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
class CoRegularizedClassifier(MultiViewClassifier):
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
    ridge: Annotated[Any, per_view(number(above=0))] = 0.1

    def check_views(self, X: Views) -> None:
        super().check_views(X)
        check_two_views(self, X)
        for_each_view("ridge", self.ridge, X.n_views)

    def memory_needed(self, X: Views, n_unlabeled: int) -> float:
        rows, kernels = len(X) + n_unlabeled, for_each_view("kernel", self.kernel, X.n_views)
        factorised = [k != "linear" or w > rows for k, w in zip(kernels, X.widths, strict=True)]
        # The rank of a polynomial kernel may be far below the number of rows.
        ranks = [
            rows if k == "rbf" else min(w, rows) for k, w in zip(kernels, X.widths, strict=True)
        ]
        solving = sum(2 * rows * rank + 3 * rank**2 for rank in ranks)
        return 8.0 * max(solving, 3 * rows**2 * any(factorised))

    def _grid_order(self, training: Training) -> str:
        own = {name: value for name, value in self.get_params().items() if name != "c"}
        return repr((self.kernel, self.gamma, self.degree, self.coef0, own))

    def _features(self, training: Training, intercept: bool = False) -> list[Features]:
        """Those of the labelled rows, and then of the unlabelled."""
        rows = training.cache.get("rows", None, lambda: training.all_views)
        kernels = kernels_for(self, rows)
        return training.cache.get(
            "features",
            (kernels, intercept),
            lambda: [
                Features.of(*each).with_intercept(intercept)
                for each in zip(kernels, rows.arrays, strict=True)
            ],
        )

    def _ridges(self, matrices: list[np.ndarray]) -> list[np.ndarray]:
        """ridge_v I for each view's features. Warns if it is too small to count beside them."""
        pairs = list(zip(for_each_view("ridge", self.ridge, len(matrices)), matrices, strict=True))
        if any(ridge < np.finfo(float).eps * squared_norms(P).max() for ridge, P in pairs):
            warn_of_round_off()
        return [ridge * np.eye(P.shape[1]) for ridge, P in pairs]
