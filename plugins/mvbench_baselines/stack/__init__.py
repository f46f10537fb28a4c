"""The stack of closed-form members, which needs no grid."""

from mvbench import Citation, LearnerSpec
from mvbench_baselines.stack.classifier import KernelStack

SPECS: list[LearnerSpec] = [
    LearnerSpec.of(
        "kernel-stack",
        KernelStack,
        citation=Citation(
            ["Wolpert, David H."], 1992, "Stacked generalization", "Neural Networks", volume="5"
        ),
    )
]
