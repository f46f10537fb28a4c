"""The one model of what a study found. Every format is rendered from it, and computes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from mvbench.analysis.across import Ranking
from mvbench.analysis.agreement import Agreement, agreement_of
from mvbench.analysis.comparisons import baseline_among
from mvbench.analysis.leaderboard import Leaderboard, make_leaderboard
from mvbench.analysis.problems import Problem, brief_sentences, find_problems
from mvbench.analysis.samples import CellResults, Sample, Summary
from mvbench.analysis.settings import DatasetComparison, setting_of, settings_of
from mvbench.analysis.sweeps import Sweep, SweepFinder
from mvbench.analysis.tuning import Budget, Choices, TuningTally
from mvbench.analysis.variants import rank_on_records, switch_sweeps
from mvbench.data.audit import leak_warning
from mvbench.records import (
    ALL_ROWS,
    Baseline,
    Cell,
    DatasetRecord,
    MetricRecord,
    Outcome,
    Status,
    Study,
)
from mvbench.store.database import Store
from mvbench.tasks import task_named
from mvbench.wording import counted, listed


@dataclass(frozen=True)
class MetricRanking:
    """The learners' ranking across data sets, by one metric at one training size."""

    metric: MetricRecord
    train_size: str
    ranking: Ranking


@dataclass(frozen=True)
class DatasetFindings:
    """A data set's settings, and its published figures by learner, in percent.

    `ablations` has the summaries of the learners that stand apart, by training size and metric.
    `all_rows` has, by metric, those of an unsupervised task's fits on all rows, which are not
    tested. Data without labels has the `agreement` of its partitions. `switches` compares the
    variants of each sweep over switches with its last, by the first metric at each training size.
    """

    record: DatasetRecord
    settings: tuple[DatasetComparison, ...]
    published: dict[str, tuple[float, float | None]]
    ablations: dict[tuple[str, str], dict[str, Summary]] = field(default_factory=dict)
    all_rows: dict[str, dict[str, Summary]] = field(default_factory=dict)
    agreement: Agreement | None = None
    switches: dict[str, list[DatasetComparison]] = field(default_factory=dict)

    def by(self, metric: MetricRecord) -> list[DatasetComparison]:
        """The metric's settings, one per training size."""
        return [setting for setting in self.settings if setting.metric == metric]


@dataclass(frozen=True)
class Findings:
    """Everything that a report says.

    `baseline` is None where all pairs are compared. `counts` gives the cells of every status.
    `problems` leaves out the data sets that were not available: their records say why.
    """

    study: Study
    baseline: Baseline
    datasets: tuple[DatasetFindings, ...]
    problems: tuple[Problem, ...]
    counts: dict[str, int]
    rankings: tuple[MetricRanking, ...]
    tuning: tuple[Choices, ...]
    budgets: tuple[Budget, ...] = ()
    sweeps: tuple[Sweep, ...] = ()
    leaderboard: Leaderboard | None = None

    @property
    def stored(self) -> set[str]:
        """The learners that come from a reference."""
        return {each.name for each in self.study.learners + self.study.ablations if each.stored}

    @property
    def leaks(self) -> list[str]:
        """A warning for each data set whose test labels can be known without generalising."""
        return [
            leak_warning(record.name, record.audit)
            for record in self.study.datasets
            if record.audit and record.leaks
        ]

    @property
    def warnings(self) -> list[str]:
        """What must be known before any score is read."""
        own = [f"{each.name}: {line}" for each in self.study.datasets for line in each.warnings]
        lines = [*self.leaks, *own, self.partial]
        names = [d.record.name for d in self.datasets if any(c.unpooled for c in d.settings)]
        if names and self.study.is_continuous:
            lines.append(
                f"On {listed(names, 4)} a split has too few test rows, or one target value, and "
                "is still scored alone. Run the suite again to pool the splits."
            )
        elif names and {metric.name for metric in self.study.metrics} - {"accuracy", "error"}:
            lines.append(
                f"On {listed(names, 4)} a split's test rows lack a class, and each split is scored "
                "alone, which biases metrics such as balanced accuracy, F1 and MCC. Run the suite "
                "again to pool them."
            )
        return [line for line in lines if line]

    @property
    def single_class(self) -> list[str]:
        """A sentence on those that predicted only one class, but for controls and stored ones."""
        controls = self.stored | self.study.controls
        places: dict[str, list[str]] = defaultdict(list)
        for dataset in self.datasets:
            settings = dataset.by(self.study.metrics[0])
            splits = sum((Counter(setting.single_class) for setting in settings), Counter())
            planned = counted(sum(setting.splits for setting in settings), "split")
            for learner, count in splits.items():
                if learner not in controls:
                    places[learner].append(f"{dataset.record.name} ({count} of {planned})")
        if not places:
            return []
        told = [f"{learner} on {listed(where, 3)}" for learner, where in places.items()]
        return [
            f"Predicted one class for every test row: {'; '.join(told)}. That points to unscaled "
            "features (tune 'scale'), too much regularisation or skewed classes (set "
            "'class_weight'), so these scores may say little of the methods."
        ]

    @property
    def unaltered(self) -> list[str]:
        """A sentence for each reason why a condition was not applied to some data sets."""
        places = defaultdict(list)
        for record in self.study.datasets:
            for cause in record.unaltered.items():
                places[cause].append(record.name)
        return [
            f"The condition '{condition}' was skipped on {listed(names, 4)}: {reason}"
            for (condition, reason), names in places.items()
        ]

    @property
    def unsuited_figures(self) -> list[str]:
        """A sentence for each figure of another task that the suite asks for."""
        task = task_named(self.study.task)
        return [
            f"The figure '{name}' is not drawn, because the task is {task.name}. Remove it from "
            f"'report.figures', which may name {listed(task.figures)}."
            for name in self.study.report.figures
            if name not in task.figures
        ]

    @property
    def narrow_grids(self) -> str:
        """A sentence on the grids whose edge tuning keeps choosing, or nothing."""
        stored = self.stored
        own = [c for c in self.tuning if c.edge and c.learner not in stored]
        edges = list(dict.fromkeys(f"{c.learner} {c.parameter}" for c in own))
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
        """A short list of sentences on what went wrong in this run, for standard error."""
        stored = self.stored
        own = [
            replace(problem, cells=cells)
            for problem in self.problems
            if (cells := tuple(cell for cell in problem.cells if cell.learner not in stored))
        ]
        lines = [*self.warnings, *self.single_class, *self.unaltered, *brief_sentences(own)]
        lines += [
            f"{each.name} is marked as transductive: its prediction for a row depends on the other "
            "test rows."
            for each in self.study.learners
            if each.batch_dependent and not each.stored
        ]
        lines += [
            f"{each.name} is marked: its clusters depend on the order of the rows."
            for each in self.study.learners
            if each.order_dependent and not each.stored
        ]
        return [line for line in (*lines, *self.unsuited_figures, self.narrow_grids) if line]


def gather_findings(
    study: Study,
    cells: Sequence[tuple[Cell, Outcome]],
    store: Store,
    tuning: TuningTally,
) -> Findings:
    """Work out the findings, holding the rows of one data set and training size at a time."""
    study = _with_marks(study, cells)
    learners = [learner.name for learner in study.learners]
    # A run that was narrowed to some learners may have left the baseline out.
    baseline = baseline_among(learners, study.baseline)
    blocks: dict[str, dict[str, list[tuple[Cell, Outcome]]]] = defaultdict(dict)
    for cell, outcome in cells:
        blocks[cell.dataset].setdefault(cell.train_size, []).append((cell, outcome))

    datasets, sweeps = [], SweepFinder(study, baseline, store)
    task, apart = task_named(study.task), {learner.name for learner in study.ablations}
    for record in study.datasets:
        settings: list[DatasetComparison] = []
        ablations: dict[tuple[str, str], dict[str, Summary]] = {}
        switches = defaultdict(list)
        all_rows, agreement = {}, None
        if not task.supervised and (whole := blocks[record.name].pop(ALL_ROWS, None)):
            fits = CellResults(task, whole, store)
            all_rows = {metric.name: fits.sample(metric).summaries() for metric in study.metrics}
        for size, block in blocks[record.name].items():
            own = [entry for entry in block if entry[0].learner not in apart]
            tested = CellResults(task, own, store)
            ablated = CellResults(
                task, (entry for entry in block if entry[0].learner in apart), store
            )
            ablations |= {(size, m.name): ablated.sample(m).summaries() for m in study.metrics}
            if own:
                settings += settings_of(study, record, baseline, tested)
                sweeps.add(record, own, tested, ablated)
                for name, setting in _among_switches(study, tested):
                    switches[name].append(setting)
            if not (task.supervised or record.classes):
                agreement = agreement_of(tested.predictions)
        figures = study.published.scores.get(record.name, {}) if study.published else {}
        datasets.append(
            DatasetFindings(
                record, tuple(settings), figures, ablations, all_rows, agreement, dict(switches)
            )
        )

    unavailable = {record.name for record in study.datasets if record.unavailable}
    problems = find_problems(entry for entry in cells if entry[0].dataset not in unavailable)
    statuses = Counter(outcome.status for _, outcome in cells)
    counts = {status: statuses[status] for status in get_args(Status)}
    rankings = tuple(_rankings(study, baseline, datasets))
    leads = [(r.train_size, r.ranking) for r in rankings if r.metric == study.metrics[0]]
    by_name, swept = {each.record.name: each.settings for each in datasets}, sweeps.sweeps()
    return Findings(
        study=study,
        baseline=baseline,
        datasets=tuple(datasets),
        problems=problems,
        counts=counts,
        rankings=rankings,
        tuning=tuple(tuning.choices()),
        budgets=tuple(tuning.budgets()),
        sweeps=swept,
        leaderboard=make_leaderboard(study, baseline, by_name, swept, leads),
    )


def _among_switches(study: Study, tested: CellResults) -> Iterator[tuple[str, DatasetComparison]]:
    for name, variants in switch_sweeps(study.learners).items():
        sample = tested.sample(study.metrics[0])
        if members := {v.name: (sample, v.name) for v in variants if v.name in sample.statuses}:
            yield name, setting_of(Sample.of(members), variants[-1].name, study.alpha)


def _with_marks(study: Study, cells: Sequence[tuple[Cell, Outcome]]) -> Study:
    by_batch = {cell.learner for cell, outcome in cells if outcome.batch_dependent}
    by_order = {cell.learner for cell, outcome in cells if outcome.order_dependent}
    learners, ablations = (
        tuple(
            replace(r, batch_dependent=r.name in by_batch, order_dependent=r.name in by_order)
            for r in records
        )
        for records in (study.learners, study.ablations)
    )
    return replace(study, learners=learners, ablations=ablations)


def _rankings(
    study: Study, baseline: Baseline, datasets: Sequence[DatasetFindings]
) -> Iterator[MetricRanking]:
    for metric in study.metrics:
        means: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        last: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for dataset in datasets:
            for setting in dataset.by(metric):
                last[setting.train_size] += [(dataset.record.name, n) for n in setting.timed_out]
                scores = {name: summary.mean for name, summary in setting.summaries.items()}
                means[setting.train_size][dataset.record.name] = scores
        for size, table in means.items():
            ranking = rank_on_records(
                table, study.datasets, metric, study.alpha, baseline, study.controls, last[size]
            )
            if ranking:
                yield MetricRanking(metric, size, ranking)
