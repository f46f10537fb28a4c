"""The learners on one data set, at one training size, by one metric: their means and tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mvbench.analysis.comparisons import (
    Comparison,
    compare,
    default_test,
    further_tests,
    pairs_of,
    tied_with,
)
from mvbench.analysis.samples import CellResults, Sample, Summary
from mvbench.analysis.scales import scale_of
from mvbench.analysis.significance.two_way import is_fixed_cohort
from mvbench.records import Baseline, DatasetRecord, MetricRecord, Study


@dataclass(frozen=True)
class DatasetComparison:
    """The learners on one data set, at one training size, by one metric.

    `splits` counts those that were planned. A learner with no score has no summary, and `gaps`
    says why: the commonest status of its cells, or `undefined`. `comparisons` are by the default
    test, and `further` by those that the suite asks for. `best` has the best mean, and `tied`
    holds the others whose difference from it may be zero. `fit_seconds` is the mean of a cell.
    `pooled` says that splits were scored together, and `unpooled` that they should have been.
    `single_class` counts, by learner, the splits in which it gave all test rows one class.
    `timed_out` names the learners with a cell over the protocol's own time limit. Across
    data sets, its scores and differences are divided by `scale`.
    """

    train_size: str
    metric: MetricRecord
    splits: int
    summaries: dict[str, Summary]
    gaps: dict[str, str]
    comparisons: tuple[Comparison, ...]
    further: tuple[Comparison, ...]
    best: str | None
    tied: frozenset[str]
    fixed_cohort: bool
    pooled: bool
    unpooled: bool = False
    fit_seconds: dict[str, float] = field(default_factory=dict)
    single_class: dict[str, int] = field(default_factory=dict)
    timed_out: tuple[str, ...] = ()
    scale: float = 1.0


def settings_of(
    study: Study, record: DatasetRecord, baseline: Baseline, tested: CellResults
) -> list[DatasetComparison]:
    """The comparison by each metric."""
    single_class = tested.single_class_splits()
    limited = study.suite.get("protocol", {}).get("timeout")
    return [
        replace(
            setting_of(tested.sample(metric), baseline, study.alpha, study.tests),
            unpooled=tested.unpooled,
            fit_seconds=tested.fit_seconds,
            single_class=single_class,
            timed_out=tested.timed_out if limited else (),
            scale=scale_of(record, metric),
        )
        for metric in study.metrics
    ]


def setting_of(
    sample: Sample, baseline: Baseline, alpha: float, tests: Sequence[str] = ()
) -> DatasetComparison:
    """The comparison of a sample's learners, by the default test and by the further `tests`."""
    scored, pairs = sample.summaries(), pairs_of(list(sample.statuses), baseline)
    summaries = {name: scored[name] for name in sample.statuses if name in scored}
    comparisons = tuple(compare(sample, pairs, default_test(sample), alpha))
    best, tested = _best(summaries, sample.metric, sample.unit), list(sample.rows.values())
    return DatasetComparison(
        train_size=next(iter(sample.cells.values())).train_size,
        metric=sample.metric,
        splits=len(sample.cells),
        summaries=summaries,
        gaps={name: status for name, status in sample.statuses.items() if name not in scored},
        comparisons=comparisons,
        further=tuple(
            comparison
            for test in further_tests(sample, tests)
            for comparison in compare(sample, pairs, test, alpha)
        ),
        best=best,
        tied=frozenset() if best is None else tied_with(best, sample, alpha),
        fixed_cohort=sample.test == "two-way" and bool(tested) and is_fixed_cohort(tested),
        pooled=bool(sample.pooled),
    )


def _best(summaries: dict[str, Summary], metric: MetricRecord, unit: float) -> str | None:
    """The learner with the best mean. Of those equal but for round-off, the suite's first."""
    pick = max if metric.higher_is_better else min
    return pick(summaries, key=lambda name: round(summaries[name].mean / unit, 12), default=None)
