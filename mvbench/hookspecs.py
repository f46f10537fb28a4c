"""Every hook. A plugin implements any of them, marked with `@mvbench.hookimpl`."""

from collections.abc import Iterable

import pluggy

from mvbench.specs import (
    ConditionSpec,
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    SearchSpec,
    SplitterSpec,
    ViewGeneratorSpec,
)

hookspec = pluggy.HookspecMarker("mvbench")
hookimpl = pluggy.HookimplMarker("mvbench")


@hookspec
def mvbench_datasets() -> Iterable[DatasetSpec]:
    """Offer data sets: functions from a suite's `params` to a Dataset."""
    return ()


@hookspec
def mvbench_view_generators() -> Iterable[ViewGeneratorSpec]:
    """Offer view generators: transformers from Views to Views, for a data set's `views`."""
    return ()


@hookspec
def mvbench_learners() -> Iterable[LearnerSpec]:
    """Offer learners: scikit-learn classifiers whose `X` is a Views."""
    return ()


@hookspec
def mvbench_splitters() -> Iterable[SplitterSpec]:
    """Offer splitters: functions from Rows and a seed to Splits, for `protocol.split`."""
    return ()


@hookspec
def mvbench_metrics() -> Iterable[MetricSpec]:
    """Offer metrics: functions from labels and predictions to a number, for `protocol.metrics`."""
    return ()


@hookspec
def mvbench_conditions() -> Iterable[ConditionSpec]:
    """Offer conditions: functions that alter test rows after the fit, for `protocol.conditions`."""
    return ()


@hookspec
def mvbench_searches() -> Iterable[SearchSpec]:
    """Offer searches: functions that propose points for tuning to score, for `protocol.search`."""
    return ()
