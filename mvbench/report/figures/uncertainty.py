"""The distribution of a learner's uncertainty, on unaltered test rows and under each condition."""

from collections.abc import Iterator, Sequence

from mvbench.analysis.predictions import LargestSize
from mvbench.analysis.uncertainty import histograms, pooled_uncertainty
from mvbench.records import UNALTERED, Level, Study
from mvbench.report.figures import charts
from mvbench.report.figures.pages import heading, pages
from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.selection import own_first, whose_first
from mvbench.report.figures.styles import learner_styles, styles_of

_LEARNERS, _PANELS = 3, 12


def uncertainty_figures(
    study: Study, datasets: Sequence[LargestSize], asked: bool
) -> Iterator[FigurePlan]:
    """A panel for each data set and a few learners, or all if it was `asked` for."""
    styles, by_levels = learner_styles(study), dict[tuple[Level, ...], list[charts.DensityPanel]]()
    for dataset in datasets:
        last = {each.line: each.at for each in dataset.record.conditions}
        drawn = 0
        for name in own_first(study, dataset.cells):
            if drawn == _LEARNERS and not asked:
                break
            every = [UNALTERED, *last.values()]
            samples = {at: pooled_uncertainty(dataset.predictions(name, at)) for at in every}
            if samples := {at: each for at, each in samples.items() if len(each)}:
                edges, shares, is_logarithmic = histograms(list(samples.values()))
                panel = charts.DensityPanel(
                    title=f"{heading(dataset.record)}: {styles[name].label}",
                    edges=tuple(edges.tolist()),
                    shares=tuple(tuple(each.tolist()) for each in shares),
                    is_logarithmic=is_logarithmic,
                )
                by_levels.setdefault(tuple(samples), []).append(panel)
                drawn += 1
    caption = (
        "The distribution of uncertainty over the test rows of all splits, unaltered and at the "
        "last level of any condition. The latter include rows that the condition left as they "
        "were. Without an uncertainty of its own, a learner has one minus its top probability. "
        "On a log scale, the first bin also has all lower values."
    )
    if not asked and len(study.learners) > _LEARNERS:
        caption += f" A data set has {_LEARNERS} learners: {whose_first(study)}."
    paged = [
        charts.DensityChart(tuple(styles_of(map(_label, levels)).values()), page)
        for levels, panels in by_levels.items()
        for _, page in pages("", panels, _PANELS)
    ]
    return (FigurePlan(name, caption, chart) for name, (chart,) in pages("uncertainty", paged, 1))


def _label(at: Level) -> str:
    return "unaltered" if at == UNALTERED else " ".join(at).strip()
