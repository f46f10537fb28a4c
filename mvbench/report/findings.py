"""The one model of what a study found. Every format is rendered from it, and computes nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from mvbench.report.problems import Problem, brief_sentences, find_problems
from mvbench.stats.comparisons import Comparison, compare, default_test, pairs_of
from mvbench.stats.samples import Summary, read_samples
from mvbench.store.records import (
    Cell,
    DatasetRecord,
    MetricRecord,
    Outcome,
    Predictions,
    Status,
    Study,
)


@dataclass(frozen=True)
class Contest:
    """The learners on one data set, at one training size, by one metric.

    `splits` counts those that were planned. A learner with no score has no summary, and `gaps`
    says why: the commonest status of its cells, or `undefined`.
    """

    train_size: str
    metric: MetricRecord
    splits: int
    summaries: dict[str, Summary]
    gaps: dict[str, str]
    comparisons: tuple[Comparison, ...]


@dataclass(frozen=True)
class DatasetFindings:
    """A data set's contests, and its published figures by learner, in percent."""

    record: DatasetRecord
    contests: tuple[Contest, ...]
    published: dict[str, tuple[float, float | None]]

    def by(self, metric: MetricRecord) -> list[Contest]:
        """The metric's contests, one a training size."""
        return [contest for contest in self.contests if contest.metric == metric]


@dataclass(frozen=True)
class Findings:
    """Everything that a report says.

    `baseline` is None where all pairs are compared. `counts` gives the cells of every status.
    `problems` leaves out the data sets that could not be had: their records say why.
    """

    study: Study
    baseline: str | None
    datasets: tuple[DatasetFindings, ...]
    problems: tuple[Problem, ...]
    counts: dict[str, int]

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
        return ([self.partial] if self.partial else []) + brief_sentences(self.problems)


def gather_findings(
    study: Study,
    cells: Sequence[tuple[Cell, Outcome]],
    predictions_of: Callable[[str], Predictions],
) -> Findings:
    """Work out the findings, holding the rows of one data set and training size at a time."""
    learners = [learner.name for learner in study.learners]
    # A run that was narrowed to some learners may have left the baseline out.
    baseline = study.baseline if study.baseline in learners else None
    blocks: dict[str, dict[str, list[tuple[Cell, Outcome]]]] = defaultdict(dict)
    for cell, outcome in cells:
        blocks[cell.dataset].setdefault(cell.train_size, []).append((cell, outcome))

    datasets = []
    for record in study.datasets:
        contests = []
        for size, block in blocks[record.name].items():
            contests += _contests(study, baseline, size, block, predictions_of)
        figures = study.published.scores.get(record.name, {}) if study.published else {}
        published = {name: figures[name] for name in learners if name in figures}
        datasets.append(DatasetFindings(record, tuple(contests), published))

    unavailable = {record.name for record in study.datasets if record.unavailable}
    problems = find_problems(entry for entry in cells if entry[0].dataset not in unavailable)
    statuses = Counter(outcome.status for _, outcome in cells)
    counts = {status: statuses[status] for status in get_args(Status)}
    return Findings(study, baseline, tuple(datasets), problems, counts)


def _contests(
    study: Study,
    baseline: str | None,
    size: str,
    block: Sequence[tuple[Cell, Outcome]],
    predictions_of: Callable[[str], Predictions],
) -> list[Contest]:
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, outcome in block:
        statuses[cell.learner]["undefined" if outcome.status == "ok" else outcome.status] += 1
    learners = [learner.name for learner in study.learners if learner.name in statuses]
    pairs = pairs_of(learners, baseline)
    contests = []
    for sample in read_samples(block, study.metrics, predictions_of):
        scored = sample.summaries()
        summaries = {name: scored[name] for name in learners if name in scored}
        gaps = {
            name: statuses[name].most_common(1)[0][0] for name in learners if name not in scored
        }
        comparisons = tuple(compare(sample, pairs, default_test(sample), study.alpha))
        splits = len(sample.cells)
        contests.append(Contest(size, sample.metric, splits, summaries, gaps, comparisons))
    return contests
