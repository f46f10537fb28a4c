"""The findings in a few plain sentences, which claim no more than the default test shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mvbench import wording
from mvbench.analysis.comparisons import Comparison
from mvbench.analysis.findings import DatasetFindings, Findings
from mvbench.analysis.scales import scaled
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import Baseline, MetricRecord
from mvbench.report.sections.leaderboard import standing_sentences
from mvbench.report.sections.overview import place
from mvbench.report.sections.rankings import open_gain, ranking_sentence
from mvbench.report.units import unit_in, unit_of
from mvbench.wording import counted, listed

_CONTESTS_TOLD = 6
_RIVALS_TOLD = 3
_LEARNERS_TALLIED = 4
# The words for each outcome, and how many rivals they name. Few names keep a finding short.
_CLAUSES = {
    "better": ("is better than {}", 2),
    "worse": ("is worse than {}", 2),
    "ahead": ("is ahead of {}, though not significantly after Holm's adjustment", 1),
    "behind": ("is behind {}, though not significantly after Holm's adjustment", 1),
    "not significant": ("does not differ significantly from {}", 2),
    "untested": ("has too little data for a test against {}", 2),
}


def sentences(findings: Findings, *, brief: bool = False) -> list[str]:
    """The first metric's findings: by data set if there are few, and as a tally otherwise.

    Where there are several data sets, `brief` ones speak only of all together.
    """
    metric = findings.study.metrics[0]
    void = [d.record.name for d in findings.datasets if d.record.leaks]
    scored = [
        (dataset, settings)
        for dataset in findings.datasets
        if dataset.record.name not in void
        and (settings := [setting for setting in dataset.by(metric) if setting.summaries])
    ]
    # A learning curve is told by its two ends.
    ends = [(d, c) for d, each in scored for c in (each[0], *each[1:][-1:])]
    settings = [setting for _, each in scored for setting in each]
    paired = isinstance(findings.baseline, dict)
    told = ends if len(ends) <= _CONTESTS_TOLD and not paired else []
    told = [] if brief and told[1:] else told
    found = [_setting(findings, dataset, setting) for dataset, setting in told]
    if len(told) < len(settings):
        unit = (
            "data sets" if len(settings) == len(scored) else "pairs of data set and training size"
        )
        found += _tally(None if brief else findings.baseline, settings, unit)
    rankings = [ranked for ranked in findings.rankings if ranked.metric == metric]
    if rankings and rankings[-1].ranking.testable:
        curves = len(rankings) > 1 or len(settings) > len(scored)
        scope = f" at {wording.train_size(rankings[-1].train_size)}" if curves else ""
        ranking = rankings[-1].ranking
        across = f"{ranking_sentence(ranking, scope)} {open_gain(ranking, metric)}"
        found.insert(len(told), across.rstrip())
    found = standing_sentences(findings) + found + findings.single_class
    if void:
        found.append(f"No finding is drawn from {listed(void)}, because of the leak.")
    if missing := [d.record.name for d in findings.datasets if d.record.unavailable]:
        found.append(f"Skipped, because the data is not available: {listed(missing, 6)}.")
    return found or ["No learner has a score."]


def _setting(findings: Findings, dataset: DatasetFindings, setting: DatasetComparison) -> str:
    best, name = setting.best or "", setting.metric.name
    unit = unit_in(setting)
    score = unit.score(setting.summaries[best].mean) + unit.sign
    opening = f"On {place(dataset, setting).text}, "
    if len(setting.summaries) == 1:
        return f"{opening}only {best} has a score: a mean {name} of {score}."
    opening += f"{best} has the best mean {name} ({score})."
    subject = findings.baseline if isinstance(findings.baseline, str) else best
    groups: dict[str, list[Comparison]] = defaultdict(list)
    for c in setting.comparisons:
        if subject in (c.a, c.b):
            swapped = c if c.a == subject else c.swapped()
            groups[_outcome(swapped, setting.metric)].append(swapped)
    clauses = [
        words.format(_rivals(groups[outcome], unit, named))
        for outcome, (words, named) in _CLAUSES.items()
        if groups[outcome]
    ]
    if not clauses:
        return opening
    told = f"{opening} {'It' if subject == best else subject} {'; it '.join(clauses)}."
    if undecided := groups["ahead"] + groups["behind"] + groups["not significant"]:
        gain = max(-c.low if setting.metric.higher_is_better else c.high for c in undecided)
        bound = f"a gain of more than {unit.amount(gain)}" if gain > 0 else "a gain"
        rival = "any of these" if undecided[1:] else undecided[0].b
        told += f" That rules out {bound} for {rival}."
    return told


def _outcome(comparison: Comparison, metric: MetricRecord) -> str:
    """The verdict, unless that would read as a tie which the interval rules out."""
    if comparison.verdict != "not significant" or comparison.may_be_tied:
        return comparison.verdict
    return "ahead" if (comparison.difference > 0) == metric.higher_is_better else "behind"


def _rivals(comparisons: Sequence[Comparison], unit: wording.Unit, named: int) -> str:
    """The closest rivals, each with its difference and interval, and a count of the others."""
    names = [
        c.b
        if c.verdict == "untested"
        else f"{c.b} ({unit.difference(c.difference)}, interval {unit.interval(c.low, c.high)})"
        for c in sorted(comparisons, key=lambda c: abs(c.difference))
    ]
    return listed(names, named)


def _tally(baseline: Baseline, settings: Sequence[DatasetComparison], unit: str) -> Iterator[str]:
    settings = [setting for setting in settings if len(setting.summaries) > 1]
    best = Counter(setting.best or "" for setting in settings)
    tied = Counter(name for setting in settings for name in setting.tied)
    leaders = sorted(best, key=lambda name: (-best[name], -tied[name]))
    if not leaders:
        yield "No data set has scores of two learners, so nothing is compared."
        return
    counts = [f"{name} on {best[name]}" for name in leaders]
    if ties := tied[leaders[0]]:
        counts[0] += f" (and it may tie with the best on {ties} more)"
    winners = listed(counts, _RIVALS_TOLD, rest="other learners")
    yield f"Of {len(settings)} {unit}, the best mean goes to {winners}."
    if baseline is not None:
        yield from _against(baseline, settings, unit)


def _against(
    baseline: str | dict[str, str], settings: Sequence[DatasetComparison], unit: str
) -> Iterator[str]:
    """The records of the baseline's strongest rivals, or of all that have their own baseline."""
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    differences = defaultdict(list)
    for setting in settings:
        for c in setting.comparisons:
            verdicts[c.a][c.verdict] += 1
            differences[c.a].append(c.difference / setting.scale)
    rivals = sorted(verdicts, key=lambda name: verdicts[name]["worse"] - verdicts[name]["better"])
    told = len(rivals) if isinstance(baseline, dict) else _LEARNERS_TALLIED
    metric = settings[0].metric
    span = unit_of(metric).interval
    measure = f" in {scaled(metric).name}" if metric.in_target_units else ""
    for name in rivals[:told]:
        count, gaps = verdicts[name], differences[name]
        other = baseline[name] if isinstance(baseline, dict) else baseline
        yield (
            f"{name} is significantly better than {other} on {count['better']} of "
            f"{count.total()} {unit}, and significantly worse on {count['worse']}. "
            f"The differences{measure} run from {span(min(gaps), max(gaps))}."
        )
    if others := rivals[told:]:
        yield f"The tables have {counted(len(others), 'more learner')} against {baseline}."
