"""Multi-view clusterers, and their baselines."""

from mvbench import LearnerSpec, hookimpl
from mvbench_clustering.baselines import RandomClusters


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    return [LearnerSpec.of("random", RandomClusters, control=True)]
