"""Large-margin learners: the MED family, SVM-2K and PSVM-2V."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mvbench import Citation, LearnerSpec, Views, hookimpl
from mvbench_margin.amvmed import AMVMED
from mvbench_margin.lap_mvmed import LapMVMED
from mvbench_margin.med import MED, MVMED
from mvbench_margin.psvm_2v import PSVM2V
from mvbench_margin.smvmed import SMVMED
from mvbench_margin.svm_2k import SVM2K

_FEW_VIEWS = 3  # a fit's cost grows as the cube of the views, so more of them get smaller grids
_NIPS = "Advances in Neural Information Processing Systems"


def warm_up() -> None:
    """Import the solvers and numba, which is slow, so that it counts in no fit's time."""
    import mvbench_margin.solvers.dispatch  # noqa: F401


def _with_rules(X: Views, axes: dict[str, Any]) -> dict[str, Any]:
    return axes | {"rule": ["mean", *range(X.n_views)]}


def _grid(few: dict[str, Any], many: dict[str, Any]) -> Callable[[Views], dict[str, Any]]:
    """A default grid that is `few` or `many`, by the number of views."""
    return lambda X: _with_rules(X, few if X.n_views <= _FEW_VIEWS else many)


def _amvmed_grid(X: Views) -> dict[str, Any]:
    """Equal weights and, if the views are few, each view in turn at three times the others."""
    tilted = (1 + 2 * np.eye(X.n_views)).tolist() if X.n_views <= _FEW_VIEWS else []
    weights = [[1.0] * X.n_views, *tilted]
    return _with_rules(X, {"c": [2.0, 8.0, 32.0, 128.0], "view_weights": weights})


_spec = partial(LearnerSpec.of, warm_up=warm_up)


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    """The learners, with their default grids. MED's starts at c = 2: below, its model is empty."""
    return [
        _spec(
            "med",
            MED,
            published_name="MED",
            grid={"c": {"log2": [1, 8]}},
            citation=Citation(
                ["Jaakkola, Tommi", "Meila, Marina", "Jebara, Tony"],
                1999,
                "Maximum entropy discrimination",
                _NIPS,
                "inproceedings",
                volume="12",
                pages="470-476",
            ),
        ),
        _spec(
            "mvmed",
            MVMED,
            published_name="MVMED",
            grid=_grid({"c": {"log2": [1, 8]}}, {"c": [2.0, 8.0, 32.0]}),
            citation=Citation(
                ["Sun, Shiliang", "Chao, Guoqing"],
                2013,
                "Multi-view maximum entropy discrimination",
                "International Joint Conference on Artificial Intelligence",
                "inproceedings",
                pages="1706-1712",
            ),
        ),
        _spec(
            "amvmed",
            AMVMED,
            published_name="AMVMED",
            grid=_amvmed_grid,
            citation=Citation(
                ["Chao, Guoqing", "Sun, Shiliang"],
                2016,
                "Alternative multiview maximum entropy discrimination",
                "IEEE Transactions on Neural Networks and Learning Systems",
                volume="27",
                pages="1445-1456",
            ),
        ),
        _spec(
            "smvmed",
            SMVMED,
            published_name="SMVMED",
            grid=_grid(
                {"c": [0.5, 2.0, 8.0, 32.0], "agreement": [0.1, 0.5, 0.9]},
                {"c": [0.5, 4.0], "agreement": [0.3, 0.8]},
            ),
            citation=Citation(
                ["Mao, Liang", "Sun, Shiliang"],
                2016,
                "Soft margin consistency based scalable multi-view maximum entropy discrimination",
                "International Joint Conference on Artificial Intelligence",
                "inproceedings",
                pages="1839-1845",
            ),
        ),
        _spec(
            "lap-mvmed",
            LapMVMED,
            published_name="Lap-MVMED",
            grid=_grid(
                {"c": [2.0, 8.0, 32.0, 128.0], "smoothness": [0.001, 0.01, 0.1]},
                {"c": [8.0], "smoothness": [0.001, 0.01, 0.1]},
            ),
            citation=Citation(
                ["Chao, Guoqing", "Sun, Shiliang"],
                2019,
                "Semi-supervised multi-view maximum entropy discrimination with expectation "
                "Laplacian regularization",
                "Information Fusion",
                pages="296-306",
                doi="10.1016/j.inffus.2018.03.002",
            ),
        ),
        _spec(
            "svm-2k",
            SVM2K,
            published_name="SVM-2K",
            grid=_grid(
                {"c": [0.01, 0.1, 1.0, 10.0], "d": [0.01, 0.1, 1.0]},
                {"c": [0.1, 1.0, 10.0], "d": [0.1]},
            ),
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
                volume="18",
                pages="355-362",
            ),
        ),
        _spec(
            "psvm-2v",
            PSVM2V,
            published_name="PSVM-2V",
            grid=_grid(
                {"c": [0.01, 0.1, 1.0, 10.0], "d": [0.01, 0.1, 1.0]}, {"c": [0.1, 1.0], "d": [0.1]}
            ),
            citation=Citation(
                ["Tang, Jingjing", "Tian, Yingjie", "Zhang, Peng", "Liu, Xiaohui"],
                2018,
                "Multiview privileged support vector machines",
                "IEEE Transactions on Neural Networks and Learning Systems",
                volume="29",
                pages="3463-3477",
                doi="10.1109/TNNLS.2017.2728139",
            ),
        ),
    ]
