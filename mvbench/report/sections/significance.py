"""The section on the tests within each data set, and how to read them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mvbench import wording
from mvbench.analysis.comparisons import ASSUMPTIONS, Comparison
from mvbench.analysis.findings import DatasetFindings, Findings
from mvbench.analysis.settings import DatasetComparison
from mvbench.report.blocks import Block, Bullets, Fold, Heading, Paragraph
from mvbench.report.sections.differences import comparison_grid, comparison_table, split_name
from mvbench.tasks import task_named

_ROWS_ON_SHOW = 40


def evidence_blocks(findings: Findings, *, brief: bool = False) -> Iterator[Block]:
    """A fold per data set. A `brief` account has the first metric alone, and no legend."""
    if not (comparisons := comparisons_in(findings)):
        if any(_lacks_baseline(findings, d) for d in findings.datasets):
            yield _no_baseline(findings)
        return
    yield Heading("Tests within each data set")
    lead = findings.study.metrics[0]
    rows = sum(len(c.comparisons + c.further) for d in findings.datasets for c in d.by(lead))
    for dataset in findings.datasets:
        if blocks := list(_dataset(findings, dataset, brief)):
            yield Fold(dataset.record.name, blocks, closed=rows > _ROWS_ON_SHOW)
    if not brief:
        legend = Bullets(list(_legend(findings, comparisons)))
        yield Fold("How to read the tests", [legend], closed=False)


def comparisons_in(findings: Findings) -> list[Comparison]:
    """Every comparison within a data set, by any test."""
    return [c for setting in _settings(findings) for c in setting.comparisons + setting.further]


def _settings(findings: Findings) -> list[DatasetComparison]:
    return [setting for dataset in findings.datasets for setting in dataset.settings]


def _dataset(findings: Findings, dataset: DatasetFindings, brief: bool) -> Iterator[Block]:
    lead, *others = findings.study.metrics
    for metric in [lead] if brief else [lead, *others]:
        for settings in _by_test(dataset.by(metric)):
            if metric == lead:
                yield comparison_table(findings, settings)
            else:
                yield comparison_grid(settings)
    if _lacks_baseline(findings, dataset):
        yield _no_baseline(findings)


def _by_test(settings: Sequence[DatasetComparison]) -> Iterator[list[DatasetComparison]]:
    """The settings with their default comparisons, then again with each further test's."""
    if any(setting.comparisons for setting in settings):
        yield list(settings)
    further = defaultdict(list)
    for setting in settings:
        for test in dict.fromkeys(c.test for c in setting.further):
            own = tuple(c for c in setting.further if c.test == test)
            further[test].append(replace(setting, comparisons=own))
    yield from further.values()


def _lacks_baseline(findings: Findings, dataset: DatasetFindings) -> bool:
    return any(
        name in each.gaps and each.summaries
        for name in _baselines(findings)
        for each in dataset.settings
    )


def _baselines(findings: Findings) -> list[str]:
    if isinstance(findings.baseline, dict):
        return list(dict.fromkeys(findings.baseline.values()))
    return [findings.baseline] if findings.baseline else []


def _no_baseline(findings: Findings) -> Paragraph:
    names = " or ".join(_baselines(findings))
    return Paragraph(f"Where the baseline, {names}, has no score, there is no test.")


def _legend(findings: Findings, comparisons: Sequence[Comparison]) -> Iterator[str]:
    study = findings.study
    if (asked := study.baseline) and findings.baseline is None:
        absent = f"The baseline, {asked}, is not" if isinstance(asked, str) else "No named pair is"
        yield f"{absent} in this run, so all pairs are compared."
    plain = [metric.name for metric in study.metrics if not metric.percent]
    unit = ""
    if len(plain) < len(study.metrics):
        unit = ", in percentage points"
        if plain:
            unit += f" (but for {wording.listed(plain)})"
    size = " training size," if task_named(study.task).supervised else ""
    yield (
        f"A difference is the first learner minus the second{unit}, with its "
        f"{100 * (1 - study.alpha):g}% confidence interval. Verdicts are about the first learner, "
        f"at alpha {study.alpha:g}, with p Holm-adjusted within a data set,{size} metric "
        "and test. Intervals are not adjusted, so one may exclude zero without being significant."
    )
    if any(c.verdict == "not significant" for c in comparisons):
        yield (
            "No significant difference (n.s.) does not mean equal: the interval shows how large "
            "the difference may be."
        )
    tests = dict.fromkeys(c.test for c in comparisons)
    yield from (f"{test}: {ASSUMPTIONS[test]}" for test in tests)
    if further := sorted({c.test for each in _settings(findings) for c in each.further}):
        yield f"The findings and the table's marks do not rest on {wording.listed(further)}."
    if any(c.splits < each.splits for each in _settings(findings) for c in each.comparisons):
        splits = f"{split_name(study)}s"
        yield f"Where {splits} are missing, a pair is compared only on those that both finished."
    if any(c.difference and c.low == c.high for c in comparisons):
        yield "A difference that never varied has an interval of no width, and the sign test's p."
