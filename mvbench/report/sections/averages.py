"""The lines that close a paper's table: each learner's average, and its mean rank."""

from collections.abc import Mapping, Sequence

from mvbench import wording
from mvbench.analysis.findings import Findings, MetricRanking
from mvbench.analysis.scales import scale_note, scaled
from mvbench.records import MetricRecord
from mvbench.report.blocks import Entry
from mvbench.report.units import unit_of


def average_lines(findings: Findings, metric: MetricRecord) -> list[list[Entry]]:
    """Those of each ranking across data sets by this metric. Each begins with its title."""
    names, unit = [each.name for each in findings.study.learners], unit_of(scaled(metric))
    sized = any(len(each.by(metric)) > 1 for each in findings.datasets)
    averages, ranks = [], []
    for at, ranked in enumerate(_rankings(findings, metric)):
        size = f" at {wording.train_size(ranked.train_size)}" if sized else ""
        means = {name: unit.score(mean) for name, mean in ranked.ranking.means.items()}
        title = Entry(f"average{size}", group="average" if sized else "", apart=not at)
        averages.append([title, *_marked(means, names, metric.higher_is_better)])
        places = {name: f"{rank:.2f}" for name, rank in ranked.ranking.mean_ranks.items()}
        title = Entry(f"mean rank{size}", group="mean rank" if sized else "")
        ranks.append([title, *_marked(places, names, higher_is_better=False)])
    return averages + ranks


def average_notes(findings: Findings, metric: MetricRecord) -> list[str]:
    """Sentences on what those lines leave out, and on their unit."""
    rankings = _rankings(findings, metric)
    notes = []
    for ranking in (each.ranking for each in rankings):
        if len(ranking.datasets) < sum(bool(each.by(metric)) for each in findings.datasets):
            over = wording.listed(ranking.datasets, 8)
            notes.append(f"The average and the mean rank are over {over}.")
    notes = list(dict.fromkeys(notes))
    if rankings and metric.in_target_units:
        notes.append(f"The average is of {scaled(metric).name}. {scale_note(metric)}")
    return notes


def ranks_as_printed(figures: Mapping[str, str], higher_is_better: bool) -> dict[str, int]:
    """Each learner's rank by its figure. Ties share the better rank: 1, 1, 3."""
    order = sorted(map(float, figures.values()), reverse=higher_is_better)
    return {name: order.index(float(figure)) + 1 for name, figure in figures.items()}


def _rankings(findings: Findings, metric: MetricRecord) -> list[MetricRanking]:
    return [ranked for ranked in findings.rankings if ranked.metric == metric]


def _marked(
    figures: Mapping[str, str], names: Sequence[str], higher_is_better: bool
) -> list[Entry]:
    ranks = ranks_as_printed(figures, higher_is_better)
    return [
        Entry(
            figures.get(name, wording.MISSING),
            "best" if ranks.get(name) == 1 else "",
            second=ranks.get(name) == 2 and len(ranks) > 2,
        )
        for name in names
    ]
