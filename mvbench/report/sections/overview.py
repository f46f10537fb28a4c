"""Tables of every learner on every data set: the scores, and the time that fitting took."""

from collections.abc import Iterator, Sequence

from mvbench import wording
from mvbench.analysis.findings import DatasetComparison, DatasetFindings, Findings
from mvbench.report.blocks import (
    BEST_MARK,
    FILLED_MARK,
    TIED_MARK,
    TRANSDUCTIVE_MARK,
    Block,
    Entry,
    Fold,
    Paragraph,
    Table,
)
from mvbench.report.sections.differences import fewer_splits, metric_title
from mvbench.store.records import MetricRecord

_LEARNERS_ABREAST = 5


def overview_blocks(findings: Findings, *, plain: bool = False) -> Iterator[Block]:
    """A table per metric. `plain` is for text with no bold, and puts the first metric last."""
    lead, *others = findings.study.metrics
    mark = BEST_MARK if plain else "Bold"
    for metric in [*others, lead] if plain else [lead, *others]:
        table = overview_table(findings, metric)
        if not table.rows:
            continue
        notes = overview_notes(findings, metric, mark)
        if metric != lead:  # The marks are explained once.
            notes = [note for note in notes if note not in overview_notes(findings, lead, mark)]
        blocks: list[Block] = [table, *[Paragraph(" ".join(notes))] * bool(notes)]
        yield from blocks if plain or metric == lead else [Fold(metric.name, blocks)]


def overview_table(findings: Findings, metric: MetricRecord) -> Table:
    """Mean ± std on each data set at each training size, with any published figures next."""
    learners = [learner.name for learner in findings.study.learners]
    unit = wording.unit_of(metric)
    lines: list[list[Entry]] = []
    for dataset in findings.datasets:
        settings = dataset.by(metric)
        for setting in settings:
            scores = [_score(setting, name, name in dataset.record.filled) for name in learners]
            lines.append([Entry(place(dataset, setting)), *scores])
        if settings and dataset.published and metric == findings.study.metrics[0]:
            figures = [dataset.published.get(name) for name in learners]
            texts = [unit.as_given(*each) if each else wording.MISSING for each in figures]
            lines.append([Entry(text, "aside") for text in ("published", *texts)])
    title = metric_title(metric) + " in percent" * metric.percent
    caption = f"Test {title}, mean ± standard deviation over splits"
    return _oriented(findings, lines, caption)


def overview_notes(findings: Findings, metric: MetricRecord, best_mark: str) -> list[str]:
    """Sentences on the marks that the metric's table uses."""
    study = findings.study
    settings = [setting for dataset in findings.datasets for setting in dataset.by(metric)]
    notes = []
    if any(len(setting.summaries) > 1 for setting in settings):
        tests = wording.listed(sorted({c.test for each in settings for c in each.comparisons}))
        notes.append(
            f"{best_mark} marks the best mean, and {TIED_MARK} those not significantly worse "
            f"({tests or 'default'} test, Holm-adjusted, alpha {study.alpha:g})."
        )
    if any(c.verdict == "untested" for setting in settings for c in setting.comparisons):
        notes.append("A score with too little data for a test has no mark.")
    if pooled := [d.record.name for d in findings.datasets if any(c.pooled for c in d.by(metric))]:
        notes.append(
            f"On {wording.listed(pooled, 4)} a split's test rows lack a class, so {metric.name} is "
            "scored on pooled predictions: those of each repeat of cross-validation, or else of "
            "all splits. Any ± is over those pools."
        )
    if any(learner.transductive for learner in study.learners):
        notes.append(
            f"{TRANSDUCTIVE_MARK} marks a transductive learner, which saw the features of the "
            "test rows in training, without their labels."
        )
    if any(
        set(d.record.filled) & set(c.summaries) for d in findings.datasets for c in d.by(metric)
    ):
        notes.append(
            f"{FILLED_MARK} marks a learner that was given the training mean (zeros, if sparse) in "
            "place of absent views. The others used only the views that a row has."
        )
    published = any(dataset.published for dataset in findings.datasets)
    if study.published and published and metric == study.metrics[0]:
        notes.append(f"Published figures: {study.published.source.rstrip('.')}.")
    return notes


def timing_table(findings: Findings) -> Table:
    """The mean fit time of a cell."""
    lines = []
    for dataset in findings.datasets:
        for setting in dataset.by(findings.study.metrics[0]):
            times = [setting.fit_seconds.get(learner.name) for learner in findings.study.learners]
            texts = [wording.MISSING if time is None else wording.seconds(time) for time in times]
            if setting.fit_seconds:
                lines.append([Entry(text) for text in (place(dataset, setting), *texts)])
    return _oriented(findings, lines, "Mean seconds of fitting for one split, tuning included")


def place(dataset: DatasetFindings, setting: DatasetComparison) -> str:
    """The data set's name, and the training size if it has several."""
    if len(dataset.by(setting.metric)) == 1:
        return dataset.record.name
    return f"{dataset.record.name} at {wording.train_size(setting.train_size)}"


def _oriented(findings: Findings, lines: Sequence[Sequence[Entry]], caption: str) -> Table:
    """A column per learner, unless they are many and the table is narrower transposed."""
    labels = [each.name + TRANSDUCTIVE_MARK * each.transductive for each in findings.study.learners]
    if not lines or len(labels) <= max(_LEARNERS_ABREAST, len(lines)):
        return Table(["data set", *labels], lines, "<" + ">" * len(labels), caption)
    titles, *rows = zip(*lines, strict=True)
    body = [[Entry(label), *row] for label, row in zip(labels, rows, strict=True)]
    return Table(["learner", *(t.text for t in titles)], body, "<" + ">" * len(lines), caption)


def _score(setting: DatasetComparison, learner: str, filled: bool) -> Entry:
    summary = setting.summaries.get(learner)
    if summary is None:
        return Entry(setting.gaps.get(learner, wording.MISSING))
    text = wording.unit_of(setting.metric).score(summary.mean, summary.std)
    text += fewer_splits(summary.n, setting) + FILLED_MARK * filled
    if learner == setting.best and len(setting.summaries) > 1:
        return Entry(text, "best")
    return Entry(text, "tied" if learner in setting.tied else "")
