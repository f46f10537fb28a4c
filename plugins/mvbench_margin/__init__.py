"""Large-margin learners: MED, MVMED and SVM-2K."""

import numpy as np

from mvbench import Citation, LearnerSpec, hookimpl
from mvbench_margin.med import MED, MVMED
from mvbench_margin.svm_2k import SVM2K

__all__ = ["MED", "MVMED", "SVM2K"]

_NIPS = "Advances in Neural Information Processing Systems"


def warm_up() -> None:
    """Compile the solvers, or load them from numba's cache, by solving a tiny problem with each."""
    views = np.random.default_rng(0).normal(size=(2, 12, 3))
    for solver in ("smo", "interior-point"):
        SVM2K(solver=solver).fit(views, np.arange(12) % 2)


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    """The learners, with their default grids. MED's starts at c = 2: below, its model is empty."""
    return [
        LearnerSpec(
            "med",
            MED,
            grid={"c": {"log2": [1, 8]}},
            sparse=True,
            warm_up=warm_up,
            citation=Citation(
                ["Jaakkola, Tommi", "Meila, Marina", "Jebara, Tony"],
                1999,
                "Maximum entropy discrimination",
                _NIPS,
                "inproceedings",
            ),
        ),
        LearnerSpec(
            "mvmed",
            MVMED,
            grid=lambda X: {"c": {"log2": [1, 8]}, "rule": ["mean", *range(X.n_views)]},
            prediction_params=["rule"],
            sparse=True,
            warm_up=warm_up,
            citation=Citation(
                ["Sun, Shiliang", "Chao, Guoqing"],
                2013,
                "Multi-view maximum entropy discrimination",
                "International Joint Conference on Artificial Intelligence",
                "inproceedings",
            ),
        ),
        LearnerSpec(
            "svm-2k",
            SVM2K,
            grid=lambda X: {
                "c": [0.01, 0.1, 1.0, 10.0],
                "d": [0.01, 0.1, 1.0],
                "rule": ["mean", *range(X.n_views)],
            },
            prediction_params=["rule"],
            min_views=2,
            sparse=True,
            warm_up=warm_up,
            citation=Citation(
                [
                    "Farquhar, Jason",
                    "Hardoon, David",
                    "Meng, Hongying",
                    "Shawe-Taylor, John",
                    "Szedmak, Sandor",
                ],
                2005,
                "Two view learning: SVM-2K, theory and practice",
                _NIPS,
                "inproceedings",
            ),
        ),
    ]
