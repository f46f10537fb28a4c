"""Structured learners, which label linked rows together: CRF, M3N and MaxEnDNet."""

from mvbench import LearnerSpec, hookimpl
from mvbench_structured import likelihood, margin


@hookimpl
def mvbench_learners() -> list[LearnerSpec]:
    return [*likelihood.SPECS, *margin.SPECS]
