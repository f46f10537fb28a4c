"""The one model of what a study found. Every format is rendered from it, and computes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

from mvbench.analysis.across import Ranking
from mvbench.analysis.comparisons import (
    Comparison,
    baseline_among,
    compare,
    default_test,
    further_tests,
    pairs_of,
    tied_with,
)
from mvbench.analysis.problems import Problem, brief_sentences, find_problems
from mvbench.analysis.samples import Summary, Tested
from mvbench.analysis.significance.two_way import is_fixed_cohort
from mvbench.analysis.tuning import Choices
from mvbench.analysis.variants import rank_on_records
from mvbench.store.database import Store
from mvbench.store.records import (
    Baseline,
    Cell,
    DatasetRecord,
    MetricRecord,
    Outcome,
    Status,
    Study,
)
from mvbench.wording import counted, listed


@dataclass(frozen=True)
class DatasetComparison:
    """The learners on one data set, at one training size, by one metric.

    `splits` counts those that were planned. A learner with no score has no summary, and `gaps`
    says why: the commonest status of its cells, or `undefined`. `comparisons` are by the default
    test, and `further` by those that the suite asks for. `best` has the best mean, and `tied`
    holds the others that are not significantly worse. `fit_seconds` is the mean of a cell.
    `pooled` says that splits were scored together, and `unpooled` that they should have been.
    `single_class` counts, by learner, the splits in which it gave all test rows one class.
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
    fit_seconds: dict[str, float]
    fixed_cohort: bool
    pooled: bool
    unpooled: bool
    single_class: dict[str, int]


@dataclass(frozen=True)
class MetricRanking:
    """The learners' ranking across data sets, by one metric at one training size."""

    metric: MetricRecord
    train_size: str
    ranking: Ranking


@dataclass(frozen=True)
class DatasetFindings:
    """A data set's settings, and its published figures by learner, in percent."""

    record: DatasetRecord
    settings: tuple[DatasetComparison, ...]
    published: dict[str, tuple[float, float | None]]

    @property
    def contests(self) -> tuple[DatasetComparison, ...]:
        """The name that `settings` was released under."""
        return self.settings

    def by(self, metric: MetricRecord) -> list[DatasetComparison]:
        """The metric's settings, one per training size."""
        return [setting for setting in self.settings if setting.metric == metric]


@dataclass(frozen=True)
class Findings:
    """Everything that a report says.

    `baseline` is None where all pairs are compared. `counts` gives the cells of every status.
    `problems` leaves out the data sets that could not be had: their records say why.
    """

    study: Study
    baseline: Baseline
    datasets: tuple[DatasetFindings, ...]
    problems: tuple[Problem, ...]
    counts: dict[str, int]
    rankings: tuple[MetricRanking, ...]
    tuning: tuple[Choices, ...]

    @property
    def leaks(self) -> list[str]:
        """A warning for each data set whose test labels can be known without generalising."""
        return [
            record.audit.leak_warning(record.name)
            for record in self.study.datasets
            if record.audit and record.leaks
        ]

    @property
    def warnings(self) -> list[str]:
        """What must be known before any score is read."""
        own = [f"{each.name}: {line}" for each in self.study.datasets for line in each.warnings]
        lines = [*self.leaks, *own, self.partial]
        names = [d.record.name for d in self.datasets if any(c.unpooled for c in d.settings)]
        if names and {metric.name for metric in self.study.metrics} - {"accuracy", "error"}:
            lines.append(
                f"On {listed(names, 4)} a split's test rows lack a class, and each split is scored "
                "alone, which biases metrics such as balanced accuracy, F1 and MCC. Run the suite "
                "again to pool them."
            )
        return [line for line in lines if line]

    @property
    def single_class(self) -> list[str]:
        """A sentence on the learners that predicted only one class, if any but a control did."""
        controls = {learner.name for learner in self.study.learners if learner.is_control}
        places: dict[str, list[str]] = defaultdict(list)
        for dataset in self.datasets:
            settings = dataset.by(self.study.metrics[0])
            splits = sum((Counter(setting.single_class) for setting in settings), Counter())
            planned = counted(sum(setting.splits for setting in settings), "split")
            for learner, count in splits.items():
                if learner not in controls:
                    places[learner].append(f"{dataset.record.name} ({count} of {planned})")
        told = [f"{learner} on {listed(where, 3)}" for learner, where in places.items()]
        return [
            f"Predicted one class for every test row: {'; '.join(told)}. That points to unscaled "
            "features (tune 'scale'), too much regularisation or skewed classes (set "
            "'class_weight'), so these scores may say little of the methods."
        ] * bool(told)

    @property
    def narrow_grids(self) -> str:
        """A sentence on the grids whose edge tuning keeps choosing, or nothing."""
        edges = list(dict.fromkeys(f"{c.learner} {c.parameter}" for c in self.tuning if c.edge))
        if not edges:
            return ""
        more = f" and {len(edges) - 3} more" if edges[3:] else ""
        return (
            f"Tuning keeps choosing the edge of the grid for {', '.join(edges[:3])}{more}. "
            "A wider grid may score better."
        )

    @property
    def partial(self) -> str:
        """A sentence that marks the run as partial, or nothing if no cell is pending."""
        if not self.counts["pending"]:
            return ""
        total = sum(self.counts.values())
        return (
            f"Partial results: {total - self.counts['pending']:,} of {total:,} cells have run. "
            "Run the suite again to finish the rest."
        )

    @property
    def alerts(self) -> list[str]:
        """A short list of sentences on what went wrong, for standard error."""
        lines = [*self.warnings, *self.single_class, *brief_sentences(self.problems)]
        return [line for line in (*lines, self.narrow_grids) if line]


def gather_findings(
    study: Study,
    cells: Sequence[tuple[Cell, Outcome]],
    store: Store,
    tuning: Iterable[Choices] = (),
) -> Findings:
    """Work out the findings, holding the rows of one data set and training size at a time."""
    learners = [learner.name for learner in study.learners]
    # A run that was narrowed to some learners may have left the baseline out.
    baseline = baseline_among(learners, study.baseline)
    blocks: dict[str, dict[str, list[tuple[Cell, Outcome]]]] = defaultdict(dict)
    for cell, outcome in cells:
        blocks[cell.dataset].setdefault(cell.train_size, []).append((cell, outcome))

    datasets = []
    for record in study.datasets:
        settings = []
        for size, block in blocks[record.name].items():
            settings += _settings(study, baseline, size, block, store)
        figures = study.published.scores.get(record.name, {}) if study.published else {}
        datasets.append(DatasetFindings(record, tuple(settings), figures))

    unavailable = {record.name for record in study.datasets if record.unavailable}
    problems = find_problems(entry for entry in cells if entry[0].dataset not in unavailable)
    statuses = Counter(outcome.status for _, outcome in cells)
    counts = {status: statuses[status] for status in get_args(Status)}
    rankings = tuple(_rankings(study, baseline, datasets))
    return Findings(study, baseline, tuple(datasets), problems, counts, rankings, tuple(tuning))


def _rankings(
    study: Study, baseline: Baseline, datasets: Sequence[DatasetFindings]
) -> Iterator[MetricRanking]:
    controls = [learner.name for learner in study.learners if learner.is_control]
    for metric in study.metrics:
        means: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        for dataset in datasets:
            for setting in dataset.by(metric):
                scores = {name: summary.mean for name, summary in setting.summaries.items()}
                means[setting.train_size][dataset.record.name] = scores
        for size, table in means.items():
            ranking = rank_on_records(
                table, study.datasets, metric, study.alpha, baseline, controls
            )
            if ranking:
                yield MetricRanking(metric, size, ranking)


def _settings(
    study: Study,
    baseline: Baseline,
    size: str,
    block: Sequence[tuple[Cell, Outcome]],
    store: Store,
) -> list[DatasetComparison]:
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, list[float]] = defaultdict(list)
    for cell, outcome in block:
        statuses[cell.learner]["undefined" if outcome.status == "ok" else outcome.status] += 1
        if outcome.status == "ok" and outcome.fit_seconds is not None:
            seconds[cell.learner].append(outcome.fit_seconds)
    learners = [learner.name for learner in study.learners if learner.name in statuses]
    fit_seconds = {name: fmean(seconds[name]) for name in learners if name in seconds}
    pairs = pairs_of(learners, baseline)
    settings, tested = [], Tested(block, store.predictions, store.pool)
    single_class = tested.single_class_splits()
    for sample in map(tested.sample, study.metrics):
        scored = sample.summaries()
        summaries = {name: scored[name] for name in learners if name in scored}
        gaps = {
            name: statuses[name].most_common(1)[0][0] for name in learners if name not in scored
        }
        comparisons = tuple(compare(sample, pairs, default_test(sample), study.alpha))
        further = tuple(
            comparison
            for test in further_tests(sample, study.tests)
            for comparison in compare(sample, pairs, test, study.alpha)
        )
        best = _best(summaries, sample.metric)
        tied = frozenset() if best is None else tied_with(best, sample, comparisons, study.alpha)
        scored_as = (size, sample.metric, len(sample.cells), summaries, gaps)
        settings.append(
            DatasetComparison(
                *scored_as,
                *(comparisons, further, best, tied, fit_seconds),
                fixed_cohort=bool(sample.rows) and is_fixed_cohort(list(sample.rows.values())),
                pooled=bool(sample.pooled),
                unpooled=tested.unpooled,
                single_class=single_class,
            )
        )
    return settings


def _best(summaries: dict[str, Summary], metric: MetricRecord) -> str | None:
    """The learner with the best mean. Of those equal but for round-off, the suite's first."""
    pick = max if metric.higher_is_better else min
    return pick(summaries, key=lambda name: round(summaries[name].mean, 12), default=None)
