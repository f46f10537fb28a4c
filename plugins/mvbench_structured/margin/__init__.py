"""Max-margin learners of structures: the multi-class SVM, M3N and MaxEnDNet."""

import numpy as np

from mvbench import Citation, LearnerSpec, Views
from mvbench_structured.margin.m3n import M3N, MulticlassSVM
from mvbench_structured.margin.maxendnet import MaxEnDNet, MVMaxEnDNet

_JMLR = "Journal of Machine Learning Research"
_MAXENDNET = Citation(
    ["Zhu, Jun", "Xing, Eric P."],
    2009,
    "Maximum entropy discrimination Markov networks",
    _JMLR,
    volume="10",
    pages="2531-2569",
)


def warm_up() -> None:
    """Compile the solvers, or load them from numba's cache, by solving a tiny problem with each."""
    chain, cycle = [(0, 1), (1, 2)], [(0, 1), (1, 2), (2, 0)]
    for kernel, edges in (("linear", chain), ("poly", chain), ("linear", cycle)):
        X = Views([np.eye(3)], edges=edges)
        M3N(kernel=kernel).fit(X, np.arange(3)).predict(X)


def _spec(name: str, learner: type, published_name: str, citation: Citation) -> LearnerSpec:
    grid = {"c": [0.03, 0.1, 0.3, 1.0]}
    return LearnerSpec.of(
        name, learner, published_name=published_name, citation=citation, grid=grid, warm_up=warm_up
    )


SPECS = [
    _spec(
        "multiclass-svm",
        MulticlassSVM,
        "Multi-class SVM",
        Citation(
            ["Crammer, Koby", "Singer, Yoram"],
            2001,
            "On the algorithmic implementation of multiclass kernel-based vector machines",
            _JMLR,
            volume="2",
            pages="265-292",
        ),
    ),
    _spec(
        "m3n",
        M3N,
        "M3N",
        Citation(
            ["Taskar, Ben", "Guestrin, Carlos", "Koller, Daphne"],
            2003,
            "Max-margin Markov networks",
            "Advances in Neural Information Processing Systems",
            "inproceedings",
            volume="16",
            pages="25-32",
        ),
    ),
    _spec("maxendnet", MaxEnDNet, "MaxEnDNet", _MAXENDNET),
    _spec("mv-maxendnet", MVMaxEnDNet, "MV-MaxEnDNet", _MAXENDNET),
]
