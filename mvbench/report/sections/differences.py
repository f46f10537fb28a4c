"""Comparisons of learners as tables."""

import math
from collections.abc import Iterable, Sequence

from mvbench import wording
from mvbench.analysis.comparisons import Comparison
from mvbench.analysis.findings import Findings
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import MetricRecord, Study
from mvbench.report.blocks import Table
from mvbench.report.units import unit_in
from mvbench.tasks import task_named

VERDICTS = {
    "better": "{a} is better",
    "worse": "{a} is worse",
    "not significant": "no significant difference",
    "untested": "too little data to test",
}
ARROWS = {"better": "↑", "worse": "↓"}
_SHORT_VERDICTS = {"not significant": "n.s."}


def comparison_table(findings: Findings, settings: Sequence[DatasetComparison]) -> Table:
    """One metric's comparisons in full, a row each."""
    level = f"{100 * (1 - findings.study.alpha):g}% interval"
    header = ["training", "comparison", "difference", level, "p (Holm)", "verdict"]
    rows = [
        [
            wording.train_size(setting.train_size),
            _pair(c),
            unit_in(setting).difference(c.difference),
            unit_in(setting).interval(c.low, c.high),
            wording.p_value(c.p_adjusted),
            VERDICTS[c.verdict].format(a=c.a) + fewer_splits(c.splits, setting),
        ]
        for setting in settings
        for c in setting.comparisons
    ]
    start = 0 if len(settings) > 1 else 1
    rows = [row[start:] for row in rows]
    return Table(header[start:], rows, "<<>>><"[start:], _caption(settings))


def comparison_grid(settings: Sequence[DatasetComparison]) -> Table:
    """One metric's comparisons, each in a single entry: by training size if there are several."""
    entries = [{_pair(c): _entry(c, setting) for c in setting.comparisons} for setting in settings]
    caption = _caption(settings)
    if len(settings) == 1:
        return Table(["comparison", "difference"], list(entries[0].items()), "<<", caption)
    pairs = list(dict.fromkeys(pair for row in entries for pair in row))
    rows = [
        [wording.train_size(setting.train_size), *(row.get(p, wording.MISSING) for p in pairs)]
        for setting, row in zip(settings, entries, strict=True)
    ]
    return Table(["training", *pairs], rows if pairs else [], "<" * (1 + len(pairs)), caption)


def metric_title(metric: MetricRecord) -> str:
    """The name, with the direction if it is not the usual one."""
    return metric.name if metric.higher_is_better else f"{metric.name} (lower is better)"


def scores_title(metric: MetricRecord) -> str:
    """The same, with the unit of a table of scores."""
    if metric.in_target_units:
        return f"{metric_title(metric)} in the target's units"
    return f"{metric_title(metric)} in percent" if metric.percent else metric_title(metric)


def name_with_unit(metric: MetricRecord) -> str:
    """Such as `accuracy (%)`."""
    return f"{metric.name} (%)" if metric.percent else metric.name


def _caption(settings: Sequence[DatasetComparison]) -> str:
    tests = list(dict.fromkeys(c.test for setting in settings for c in setting.comparisons))
    return f"Differences in {metric_title(settings[0].metric)}, by the {wording.listed(tests)} test"


def arrows_note(than: str, comparisons: Iterable[Comparison], alpha: float) -> str:
    """The sentence on the arrows of these comparisons, each of which is with `than`."""
    tests = wording.listed(sorted({each.test for each in comparisons}))
    return (
        f"↑ and ↓ mark a score that is significantly better or worse than {than} "
        f"({tests or 'default'} test, Holm-adjusted, alpha {alpha:g})."
    )


def split_name(study: Study) -> str:
    """What one repeat is called. Without test rows, nothing is split."""
    return "split" if task_named(study.task).supervised else "subsample"


def fewer_splits(splits: int, setting: DatasetComparison) -> str:
    """A remark to append to a figure that rests on fewer splits than were planned."""
    return f" ({splits} of {setting.splits} splits)" if splits < setting.splits else ""


def _pair(comparison: Comparison) -> str:
    return f"{comparison.a} vs {comparison.b}"


def _entry(c: Comparison, setting: DatasetComparison) -> str:
    unit = unit_in(setting)
    bounds = "" if math.isnan(c.low) else f" ({unit.interval(c.low, c.high)})"
    verdict = _SHORT_VERDICTS.get(c.verdict, c.verdict)
    return f"{unit.difference(c.difference)}{bounds} {verdict}{fewer_splits(c.splits, setting)}"
