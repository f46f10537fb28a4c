"""A ranking of learners across data sets, in sentences and tables."""

import math
from collections.abc import Callable, Iterator

from mvbench import wording
from mvbench.analysis.across import Ranking
from mvbench.analysis.scales import scaled
from mvbench.records import MetricRecord
from mvbench.report.blocks import Block, Bullets, Fold, Paragraph, Table
from mvbench.report.sections.differences import VERDICTS
from mvbench.report.units import unit_of
from mvbench.wording import counted, listed

_PAIRS_ON_SHOW = 15
_VERDICTS = VERDICTS | {"not significant": "not significant"}  # The table is wide already.
_NAMES_IN_A_SENTENCE = 4


def ranking_blocks(
    ranking: Ranking,
    *,
    difference: Callable[[float], str] = lambda value: f"{value:+.4g}",
) -> list[Block]:
    """Mean ranks, Friedman's test, the pairs and the ranking's notes.

    `difference` writes a mean difference, by default in the scores' own unit.
    """
    ranks = [[name, f"{rank:.2f}"] for name, rank in ranking.mean_ranks.items()]
    caption = f"Mean ranks over {counted(len(ranking.datasets), 'data set')}; 1 is the best"
    blocks: list[Block] = [Table(["learner", "mean rank"], ranks, "<>", caption)]
    if friedman := _friedman(ranking):
        blocks.append(Paragraph(friedman))

    pairs = _pairs_table(ranking, difference)
    note = "An interval is the t interval of the mean difference over the data sets."
    if ranking.testable:
        note += (
            " It is not adjusted, and the verdict goes by ranks, so it may exclude zero without "
            "significance."
        )
    else:
        note += " It is not adjusted for the number of pairs."
    folded = len(pairs.rows) > _PAIRS_ON_SHOW
    blocks.append(Fold(f"All {len(pairs.rows)} pairs", [pairs]) if folded else pairs)
    return [*blocks, Bullets([*ranking.notes, note])]


def _pairs_table(ranking: Ranking, difference: Callable[[float], str]) -> Table:
    rows = []
    for pair in ranking.pairs:
        interval = f"{difference(pair.low)} to {difference(pair.high)}"
        row = [
            f"{pair.a} vs {pair.b}",
            f"{pair.wins}/{pair.ties}/{pair.losses}",
            difference(pair.difference),
            wording.MISSING if math.isnan(pair.low) else interval,
        ]
        if ranking.testable:
            row += [wording.p_value(pair.p_adjusted), _VERDICTS[pair.verdict].format(a=pair.a)]
        rows.append(row)
    level = f"{100 * (1 - ranking.alpha):g}% interval"
    header = ["comparison", "wins/ties/losses", "difference", level]
    if not ranking.testable:
        return Table(header, rows, "<>>>", "Mean differences")
    caption = "Mean differences, and Wilcoxon's signed-rank test"
    return Table([*header, "p (Holm)", "verdict"], rows, "<>>>><", caption)


def ranking_sentence(ranking: Ranking, scope: str = "") -> str:
    """Who ranks first, and which differences the tests bear out. `scope` follows "data sets"."""
    top = min(ranking.mean_ranks.values())
    leaders = [name for name, rank in ranking.mean_ranks.items() if math.isclose(rank, top)]
    opening = (
        f"Across {counted(len(ranking.datasets), 'data set')}{scope}, {_names(leaders)} "
        f"{'has' if len(leaders) == 1 else 'share'} the best mean rank ({top:.2f})"
    )
    wins = [
        (d.a, d.b) if d.verdict == "better" else (d.b, d.a)
        for d in ranking.pairs
        if d.verdict in ("better", "worse")
    ]
    if not wins:
        return f"{opening}, but no tested pair differs significantly across them."
    return f"{opening}. {' '.join(_wins(ranking, leaders[0], wins))}"


def open_gain(ranking: Ranking, metric: MetricRecord) -> str:
    """What the intervals rule out, where a pair with the baseline or the leader is undecided."""
    undecided, baseline = [], ranking.baseline or next(iter(ranking.mean_ranks))
    for pair in ranking.pairs:
        t = pair.swapped() if pair.a == baseline else pair
        a, b, mean, low, high = t.a, t.b, t.difference, t.low, t.high
        is_rival = a not in ranking.controls and (b == baseline or isinstance(baseline, dict))
        if is_rival and t.verdict == "not significant" and not math.isnan(low):
            undecided.append((high if metric.higher_is_better else -low, a, b, mean, low, high))
    if not undecided:
        return ""
    gain, a, b, mean, low, high = max(undecided)
    unit = unit_of(metric)
    measure = f" in {scaled(metric).name}" if metric.in_target_units else ""
    bound = f"a mean gain of more than {unit.amount(gain)}" if gain > 0 else "a mean gain"
    told = (
        f"On average {a} differs from {b} by {unit.difference(mean)}{measure} (interval "
        f"{unit.interval(low, high)}), which is not significant and rules out {bound}."
    )
    if others := len(undecided) - 1:
        told += f" So do the intervals of the {counted(others, 'other undecided pair')}."
    return told


def _wins(ranking: Ranking, leader: str, wins: list[tuple[str, str]]) -> Iterator[str]:
    if beaten := [loser for winner, loser in wins if winner == leader]:
        yield f"By Wilcoxon's test, {leader} is significantly better than {_names(beaten)}."
    if len(wins) > len(beaten):
        yield f"Of {len(ranking.pairs)} tested pairs, {len(wins)} showed a significant difference."


def _names(names: list[str]) -> str:
    return listed(names, _NAMES_IN_A_SENTENCE)


def _friedman(ranking: Ranking) -> str:
    if ranking.friedman is None:
        return ""
    statistic, p = ranking.friedman.statistic, ranking.friedman.p
    found = "the learners differ" if p <= ranking.alpha else "no significant difference in rank"
    basis = (
        "all rank them alike" if math.isinf(statistic) else f"Iman-Davenport F = {statistic:.2f}"
    )
    return f"Friedman's test over the data sets: {found} ({basis}, {wording.p_equation(p)})."
