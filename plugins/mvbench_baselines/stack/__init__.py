"""The stack of closed-form members, which needs no grid."""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.stack.classifier import KernelStack
from mvbench_baselines.stack.regressor import KernelStackRegressor

SPECS: list[LearnerSpec] = [
    LearnerSpec.of(
        "kernel-stack",
        KernelStack,
        published_name="Kernel stack",
        designed_on=[
            *("3sources", "acm", "ads", "bbc", "bbcsport", "ccv", "citeseer", "cora", "cub"),
            *("landuse", "leaves", "mfeat", "movies", "msrc", "newsgroups", "orl", "pie"),
            *("prokaryotic", "protein-fold", "reuters", "scene15", "web-page-words", "wikipedia"),
            *("cll", "extrasensory", "ibd", "pendigits"),
        ],
        citation=Citation(
            ["Wolpert, David H."], 1992, "Stacked generalization", "Neural Networks", volume="5"
        ),
    )
]

STACKED_REGRESSIONS = Citation(
    ["Breiman, Leo"], 1996, "Stacked regressions", "Machine Learning", volume="24", pages="49-64"
)

REGRESSORS: list[LearnerSpec] = [
    LearnerSpec.of(
        "kernel-stack",
        KernelStackRegressor,
        published_name="Kernel stack",
        designed_on=["brain-age", "corn", "gdsc", "infant-age", "labor", "soil-ph"],
        citation=STACKED_REGRESSIONS,
    )
]
