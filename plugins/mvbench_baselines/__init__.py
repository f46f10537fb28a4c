"""The rivals of the margin learners: co-training, co-regularisation, fusion and plain baselines."""

from mvbench import LearnerSpec, hookimpl
from mvbench_baselines import omics, semisupervised, stack, supervised, trees


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    return [*supervised.SPECS, *semisupervised.SPECS, *omics.SPECS, *trees.SPECS, *stack.SPECS]
