"""The rivals of the margin learners: co-training, co-regularisation, fusion and plain baselines."""

from mvbench import LearnerSpec, hookimpl
from mvbench_baselines import omics, semisupervised, stack, supervised, trees


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    classifiers = [supervised, semisupervised, omics, trees, stack]
    regressors = [supervised, semisupervised, omics, stack]
    return [
        *(spec for family in classifiers for spec in family.SPECS),
        *(spec for family in regressors for spec in family.REGRESSORS),
    ]
