"""A data set's findings as tables of plain text, which each format lays out and escapes."""

from collections.abc import Sequence
from dataclasses import dataclass

from mvbench.report import wording
from mvbench.report.findings import Contest, DatasetFindings, Findings
from mvbench.stats.comparisons import Comparison
from mvbench.store.records import MetricRecord

TRANSDUCTIVE_MARK = "†"
_VERDICTS = {
    "better": "{a} is better",
    "worse": "{a} is worse",
    "not significant": "no significant difference",
    "untested": "too little data to test",
}
_SHORT_VERDICTS = {"not significant": "n.s."}


@dataclass(frozen=True)
class Table:
    """`align` has `<` or `>` for each column. The first column says what a row is about."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    caption: str = ""


def score_tables(findings: Findings, dataset: DatasetFindings) -> list[Table]:
    """Mean ± std: one table for a single training size, or else a table a metric."""
    metrics = findings.study.metrics
    labels = {
        learner.name: learner.name + TRANSDUCTIVE_MARK * learner.transductive
        for learner in findings.study.learners
    }
    published = [
        wording.percent(*dataset.published[name]) if name in dataset.published else wording.MISSING
        for name in labels
    ]
    if len(dataset.by(metrics[0])) == 1:
        columns = [["learner", *labels.values()]]
        for contest in dataset.contests:
            columns.append([_title(contest.metric), *(_score(contest, name) for name in labels)])
        if dataset.published:
            columns.insert(2, ["published", *published])
        header, *body = zip(*columns, strict=True)
        return [Table(header, body, "<".ljust(len(header), ">"))]
    tables = []
    for metric in metrics:
        rows = [
            [wording.train_size(contest.train_size), *(_score(contest, name) for name in labels)]
            for contest in dataset.by(metric)
        ]
        if dataset.published and metric == metrics[0]:
            rows.append(["published", *published])
        align = "<" + ">" * len(labels)
        tables.append(Table(["training", *labels.values()], rows, align, _title(metric)))
    return tables


def comparison_table(findings: Findings, contests: Sequence[Contest]) -> Table:
    """One metric's comparisons in full, a row each."""
    level = f"{100 * (1 - findings.study.alpha):g}% interval"
    header = ["training", "comparison", "difference", level, "p (Holm)", "verdict"]
    rows = [
        [
            wording.train_size(contest.train_size),
            _pair(c),
            wording.points(c.difference),
            wording.interval(c.low, c.high),
            wording.p_value(c.p_adjusted),
            _VERDICTS[c.verdict].format(a=c.a) + _fewer(c.splits, contest),
        ]
        for contest in contests
        for c in contest.comparisons
    ]
    start = 0 if len(contests) > 1 else 1
    rows = [row[start:] for row in rows]
    return Table(header[start:], rows, "<<>>><"[start:], _caption(contests))


def comparison_grid(contests: Sequence[Contest]) -> Table:
    """One metric's comparisons, each in a single entry: by training size if there are several."""
    entries = [{_pair(c): _entry(c, contest) for c in contest.comparisons} for contest in contests]
    caption = _caption(contests)
    if len(contests) == 1:
        return Table(["comparison", "difference"], list(entries[0].items()), "<<", caption)
    pairs = list(dict.fromkeys(pair for row in entries for pair in row))
    rows = [
        [wording.train_size(contest.train_size), *(row.get(p, wording.MISSING) for p in pairs)]
        for contest, row in zip(contests, entries, strict=True)
    ]
    return Table(["training", *pairs], rows if pairs else [], "<" * (1 + len(pairs)), caption)


def _title(metric: MetricRecord) -> str:
    return metric.name if metric.higher_is_better else f"{metric.name} (lower is better)"


def _caption(contests: Sequence[Contest]) -> str:
    tests = list(dict.fromkeys(c.test for contest in contests for c in contest.comparisons))
    return f"Differences in {_title(contests[0].metric)}, by the {wording.listed(tests)} test"


def _score(contest: Contest, learner: str) -> str:
    summary = contest.summaries.get(learner)
    if summary is None:
        return contest.gaps.get(learner, wording.MISSING)
    return wording.percent(100 * summary.mean, 100 * summary.std) + _fewer(summary.n, contest)


def _fewer(splits: int, contest: Contest) -> str:
    return f" ({splits} of {contest.splits} splits)" if splits < contest.splits else ""


def _pair(comparison: Comparison) -> str:
    return f"{comparison.a} vs {comparison.b}"


def _entry(c: Comparison, contest: Contest) -> str:
    bounds = "" if c.verdict == "untested" else f" ({wording.interval(c.low, c.high)})"
    verdict = _SHORT_VERDICTS.get(c.verdict, c.verdict)
    return f"{wording.points(c.difference)}{bounds} {verdict}{_fewer(c.splits, contest)}"
