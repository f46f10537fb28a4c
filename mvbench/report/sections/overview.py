"""Tables of every learner on every data set: the scores, and the time that fitting took."""

import itertools
from collections.abc import Iterator, Sequence

from mvbench import wording
from mvbench.analysis.findings import DatasetFindings, Findings
from mvbench.analysis.positive import class_scored
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import LearnerRecord, MetricRecord, Study
from mvbench.report.blocks import (
    BEST_MARK,
    FILLED_MARK,
    ORDER_MARK,
    STORED_MARK,
    TIED_MARK,
    TRANSDUCTIVE_MARK,
    Block,
    Entry,
    Fold,
    Paragraph,
    Table,
)
from mvbench.report.sections.averages import average_lines, ranks_as_printed
from mvbench.report.sections.differences import (
    fewer_splits,
    name_with_unit,
    scores_title,
    split_name,
)
from mvbench.report.sections.learner_tables import QUOTED, learner_table, quotes
from mvbench.report.units import unit_in
from mvbench.tasks import task_named

FILLED_NOTE = (
    f"{FILLED_MARK} marks a learner that was given the training mean (zeros, if sparse) in place "
    "of absent views, or under 'fill: neighbors' that of five similar rows. The others used only "
    "the views that a row has."
)


def overview_blocks(findings: Findings) -> Iterator[Block]:
    """A table per metric, of which the first and that of calibration are open."""
    main, *others = overview_parts(findings, "Bold")
    yield from main.blocks
    yield from (fold for fold in others if fold.blocks)


def overview_parts(findings: Findings, mark: str) -> list[Fold]:
    """Each table with its notes, the first metric's first. `mark` is that of the best score."""
    lead, *others = findings.study.metrics
    gathered = calibration_metrics(findings)
    others = [metric for metric in others if metric not in gathered]
    lead_notes = overview_notes(findings, lead, mark)

    def blocks(table: Table, notes: list[str]) -> list[Block]:
        if not table.rows:
            return []
        return [table, Paragraph(" ".join(notes))] if notes else [table]

    parts = [
        (m.name, overview_table(findings, m), overview_notes(findings, m, mark)) for m in others
    ]
    if gathered:
        parts.append(
            ("Calibration", calibration_table(findings), calibration_notes(findings, mark))
        )
    folds = [Fold(lead.name, blocks(overview_table(findings, lead), lead_notes), closed=False)]
    for title, table, notes in parts:
        # The marks are explained once.
        own = blocks(table, [note for note in notes if note not in lead_notes])
        folds.append(Fold(title, own, closed=title != "Calibration" or bool(findings.leaderboard)))
    return folds


def calibration_metrics(findings: Findings) -> list[MetricRecord]:
    """The metrics of probabilities, if there are several to set side by side."""
    metrics = [metric for metric in findings.study.metrics if metric.needs_probabilities]
    return metrics if metrics[1:] else []


def calibration_table(findings: Findings) -> Table:
    """Every metric of probabilities, on each data set."""
    learners, metrics = findings.study.learners, calibration_metrics(findings)
    lines = [
        [
            Entry(
                f"{place(dataset, setting).text}, {name_with_unit(setting.metric)}",
                group=dataset.record.name,
            ),
            *(score_entry(setting, e.name, e.name in dataset.record.filled) for e in learners),
        ]
        for dataset in findings.datasets
        for setting in dataset.settings
        if setting.metric in metrics
    ]
    lower = [metric.name for metric in metrics if not metric.higher_is_better]
    direction = ""
    if len(lower) == len(metrics):
        direction = " (lower is better)"
    elif lower:
        direction = f" (lower is better for {wording.listed(lower)})"
    caption = f"Calibration on test rows{direction}, mean ± standard deviation over splits"
    return learner_table(findings, "data set", learners, lines, caption)


def calibration_notes(findings: Findings, best_mark: str) -> list[str]:
    """Sentences on the marks that the calibration table uses."""
    notes = (overview_notes(findings, each, best_mark) for each in calibration_metrics(findings))
    return list(dict.fromkeys(itertools.chain(*notes)))


def overview_table(findings: Findings, metric: MetricRecord) -> Table:
    """Mean ± std on each data set at each training size, and the first metric's quoted figures."""
    learners = findings.study.learners
    names = [learner.name for learner in learners]
    lines: list[list[Entry]] = []
    quoted = {}
    for dataset in findings.datasets:
        settings = dataset.by(metric)
        for setting in settings:
            scores = [score_entry(setting, name, name in dataset.record.filled) for name in names]
            lines.append([place(dataset, setting), *scores])
        if settings and dataset.published and metric == findings.study.metrics[0]:
            unit = unit_in(settings[-1])
            figures = {name: unit.as_given(*each) for name, each in dataset.published.items()}
            if len(settings) > 1:  # The suite does not say which training size they belong to.
                own = quotes(figures, names)
                lines.append([Entry(dataset.record.name + QUOTED, "aside"), *own])
                figures = {name: text for name, text in figures.items() if name not in names}
            quoted[len(lines) - 1] = figures
    title = scores_title(metric)
    caption = f"Test {title}, mean ± standard deviation over splits"
    if not task_named(findings.study.task).supervised:
        caption = f"Mean {title} ± standard deviation over subsamples"
    summary = average_lines(findings, metric)
    return learner_table(findings, "data set", learners, lines, caption, quoted, summary)


def overview_notes(findings: Findings, metric: MetricRecord, best_mark: str) -> list[str]:
    """Sentences on the marks that the metric's table uses."""
    study = findings.study
    settings = [setting for dataset in findings.datasets for setting in dataset.by(metric)]
    notes = []
    if any(len(setting.summaries) > 1 for setting in settings):
        notes.append(best_note(best_mark, settings, study.alpha))
    ranks = [list(_ranks(setting).values()) for setting in settings]
    if best_mark != BEST_MARK and any(len(each) > 2 for each in ranks):
        notes.append("Of three or more means, the second best is underlined.")
    if any(each.count(1) > 1 or each.count(2) > 1 for each in ranks):
        notes.append("Means that are equal as printed share a rank.")
    if any(c.verdict == "untested" for setting in settings for c in setting.comparisons):
        notes.append("A score with too little data for a test has no mark.")
    if pooled := [d.record.name for d in findings.datasets if any(c.pooled for c in d.by(metric))]:
        why = "are too few, or share one target value" if study.is_continuous else "lack a class"
        notes.append(
            f"On {wording.listed(pooled, 4)} a split's test rows {why}, so {metric.name} is "
            "scored on pooled predictions: those of each repeat of cross-validation, or else of "
            "all splits. Any ± is over those pools."
        )
    notes += _positive_notes(study, metric)
    notes += mark_notes(study)
    if any(
        set(d.record.filled) & set(c.summaries) for d in findings.datasets for c in d.by(metric)
    ):
        notes.append(FILLED_NOTE)
    published = any(dataset.published for dataset in findings.datasets)
    if study.published and published and metric == study.metrics[0]:
        source = study.published.source.rstrip(".")
        notes.append(f"Published figures are quoted, and neither ranked nor tested: {source}.")
    return notes


def _positive_notes(study: Study, metric: MetricRecord) -> list[str]:
    """The sentence on the class that the metric is of, if it has one on any data set."""
    named = [
        f"'{positive}' on {record.name}"
        for record in study.datasets
        if (positive := class_scored(study, record, metric))
    ]
    return [f"{metric.name} is that of the class {wording.listed(named)}."] if named else []


def best_note(best_mark: str, settings: Sequence[DatasetComparison], alpha: float) -> str:
    """The sentence on the marks of the best mean, and of those that may tie with it."""
    tests = wording.listed(sorted({c.test for each in settings for c in each.comparisons}))
    return (
        f"{best_mark} marks the best mean, and {TIED_MARK} a possible tie: the unadjusted "
        f"{100 * (1 - alpha):g}% interval of the difference from the best holds zero "
        f"({tests or 'default'} test)."
    )


def mark_notes(study: Study) -> list[str]:
    """Sentences on the marks that follow learners' names."""
    notes = transductive_notes(study.learners)
    if any(each.order_dependent for each in study.learners):
        notes.append(
            f"{ORDER_MARK} marks a method whose clusters depend on the order of the rows. It was "
            "given them shuffled, and may score far more on a file that is sorted by class."
        )
    return notes + stored_notes(study)


def transductive_notes(learners: Sequence[LearnerRecord]) -> list[str]:
    """The sentence on the mark of transductive learners, if any of these is one."""
    ways = []
    if any(each.transductive for each in learners):
        ways.append("saw the features of the test rows in training, without their labels")
    if any(each.batch_dependent for each in learners):
        ways.append("used the other test rows to predict each one")
    transductive = f"{TRANSDUCTIVE_MARK} marks a transductive learner, which {', or '.join(ways)}."
    return [transductive] if ways else []


def stored_notes(study: Study) -> list[str]:
    """The sentence on the mark of stored learners, if only some are."""
    mixed = len({each.stored for each in study.learners}) > 1
    return [f"{STORED_MARK} marks stored results, from '{study.against}'."] if mixed else []


def timing_table(findings: Findings) -> Table:
    """The mean fit time of a cell."""
    lines = []
    for dataset in findings.datasets:
        for setting in dataset.by(findings.study.metrics[0]):
            times = [setting.fit_seconds.get(learner.name) for learner in findings.study.learners]
            texts = [wording.MISSING if time is None else wording.seconds(time) for time in times]
            if setting.fit_seconds:
                lines.append([place(dataset, setting), *map(Entry, texts)])
    caption = f"Mean seconds of fitting for one {split_name(findings.study)}, tuning included"
    return learner_table(findings, "data set", findings.study.learners, lines, caption)


def place(dataset: DatasetFindings, setting: DatasetComparison) -> Entry:
    """The data set's name, and the training size if it has several."""
    name = dataset.record.name
    if len(dataset.by(setting.metric)) == 1:
        return Entry(name)
    return Entry(f"{name} at {wording.train_size(setting.train_size)}", group=name)


def score_entry(setting: DatasetComparison, learner: str, filled: bool) -> Entry:
    """The learner's mean ± std with its marks, or why it has no score."""
    summary = setting.summaries.get(learner)
    if summary is None:
        return Entry(setting.gaps.get(learner, wording.MISSING))
    text = unit_in(setting).score(summary.mean, summary.std)
    text += fewer_splits(summary.n, setting) + (FILLED_MARK if filled else "")
    ranks = _ranks(setting)
    if ranks[learner] == 1 and len(ranks) > 1:
        return Entry(text, "best")
    second = ranks[learner] == 2 and len(ranks) > 2
    return Entry(text, "tied" if learner in setting.tied else "", second)


def _ranks(setting: DatasetComparison) -> dict[str, int]:
    unit = unit_in(setting)
    means = {name: unit.score(each.mean) for name, each in setting.summaries.items()}
    return ranks_as_printed(means, setting.metric.higher_is_better)
