"""Large-margin learners: the MED family, SVM-2K and PSVM-2V."""

from typing import Any

import numpy as np

from mvbench import Citation, LearnerSpec, Views, hookimpl
from mvbench.learning import DEFAULT_SCALES
from mvbench_margin.amvmed import AMVMED
from mvbench_margin.lap_mvmed import LapMVMED
from mvbench_margin.med import MED, MVMED
from mvbench_margin.psvm_2v import PSVM2V
from mvbench_margin.smvmed import SMVMED
from mvbench_margin.solvers import MANY_ROWS
from mvbench_margin.svm_2k import SVM2K

_FEW_VIEWS = 3  # a fit's cost grows as the cube of the views, so more of them get smaller grids
_NIPS = "Advances in Neural Information Processing Systems"


def warm_up() -> None:
    """Compile the solvers, or load them from numba's cache, by solving a tiny problem with each."""
    from mvbench_margin.solvers.linear import compile_linear_solvers  # numba is slow to import

    compile_linear_solvers()
    views = np.random.default_rng(0).normal(size=(2, 12, 3))
    for solver in ("smo", "interior-point"):
        for learner in (SVM2K, PSVM2V):
            learner(solver=solver).fit(views, np.arange(12) % 2)
    views = np.random.default_rng(0).normal(size=(2, MANY_ROWS, 3))
    SVM2K(kernel=["rbf", "poly"], c=0.01, d=0, solver="smo").fit(views, np.arange(MANY_ROWS) % 2)


def _common_axes(X: Views) -> dict[str, Any]:
    return {"rule": ["mean", *range(X.n_views)], "scale": DEFAULT_SCALES}


def _viewwise(
    name: str, learner: type, few: dict[str, Any], many: dict[str, Any], citation: Citation
) -> LearnerSpec:
    """A learner with a `rule`, whose default grid is `few` or `many` by the number of views."""

    def grid(X: Views) -> dict[str, Any]:
        return (few if X.n_views <= _FEW_VIEWS else many) | _common_axes(X)

    return LearnerSpec.of(
        name, learner, grid=grid, prediction_params=["rule"], warm_up=warm_up, citation=citation
    )


def _amvmed_grid(X: Views) -> dict[str, Any]:
    """Equal weights and, if the views are few, each view in turn at three times the others."""
    weights = np.ones((1, X.n_views))
    if X.n_views <= _FEW_VIEWS:
        weights = np.vstack([weights, 1 + 2 * np.eye(X.n_views)])
    return {"c": [2.0, 8.0, 32.0, 128.0], "view_weights": weights.tolist()} | _common_axes(X)


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    """The learners, with their default grids. MED's starts at c = 2: below, its model is empty."""
    return [
        LearnerSpec.of(
            "med",
            MED,
            grid={"c": {"log2": [1, 8]}, "scale": DEFAULT_SCALES},
            warm_up=warm_up,
            citation=Citation(
                ["Jaakkola, Tommi", "Meila, Marina", "Jebara, Tony"],
                1999,
                "Maximum entropy discrimination",
                _NIPS,
                "inproceedings",
            ),
        ),
        _viewwise(
            "mvmed",
            MVMED,
            few={"c": {"log2": [1, 8]}},
            many={"c": [2.0, 8.0, 32.0]},
            citation=Citation(
                ["Sun, Shiliang", "Chao, Guoqing"],
                2013,
                "Multi-view maximum entropy discrimination",
                "International Joint Conference on Artificial Intelligence",
                "inproceedings",
            ),
        ),
        LearnerSpec.of(
            "amvmed",
            AMVMED,
            grid=_amvmed_grid,
            prediction_params=["rule"],
            warm_up=warm_up,
            citation=Citation(
                ["Chao, Guoqing", "Sun, Shiliang"],
                2016,
                "Alternative multiview maximum entropy discrimination",
                "IEEE Transactions on Neural Networks and Learning Systems",
            ),
        ),
        _viewwise(
            "smvmed",
            SMVMED,
            few={"c": [0.5, 2.0, 8.0, 32.0], "agreement": [0.1, 0.5, 0.9]},
            many={"c": [0.5, 4.0], "agreement": [0.3, 0.8]},
            citation=Citation(
                ["Mao, Liang", "Sun, Shiliang"],
                2016,
                "Soft margin consistency based scalable multi-view maximum entropy discrimination",
                "International Joint Conference on Artificial Intelligence",
                "inproceedings",
            ),
        ),
        _viewwise(
            "lap-mvmed",
            LapMVMED,
            few={"c": [2.0, 8.0, 32.0, 128.0], "smoothness": [0.001, 0.01, 0.1]},
            many={"c": [8.0], "smoothness": [0.001, 0.01, 0.1]},
            citation=Citation(
                ["Chao, Guoqing", "Sun, Shiliang"],
                2019,
                "Semi-supervised multi-view maximum entropy discrimination with expectation "
                "Laplacian regularization",
                "Information Fusion",
            ),
        ),
        _viewwise(
            "svm-2k",
            SVM2K,
            few={"c": [0.01, 0.1, 1.0, 10.0], "d": [0.01, 0.1, 1.0]},
            many={"c": [0.1, 1.0, 10.0], "d": [0.1]},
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
        _viewwise(
            "psvm-2v",
            PSVM2V,
            few={"c": [0.01, 0.1, 1.0, 10.0], "d": [0.01, 0.1, 1.0]},
            many={"c": [0.1, 1.0], "d": [0.1]},
            citation=Citation(
                ["Tang, Jingjing", "Tian, Yingjie", "Zhang, Peng", "Liu, Xiaohui"],
                2018,
                "Multiview privileged support vector machines",
                "IEEE Transactions on Neural Networks and Learning Systems",
            ),
        ),
    ]
