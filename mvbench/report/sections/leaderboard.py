"""The leaderboard as a table, and where the suite's own learners stand in it."""

import math
from collections.abc import Iterator

from mvbench import wording
from mvbench.analysis.across import PairwiseTest
from mvbench.analysis.findings import Findings
from mvbench.analysis.leaderboard import Leaderboard, Standing
from mvbench.records import UNALTERED, Level
from mvbench.report.blocks import FILLED_MARK, Block, Paragraph, Table
from mvbench.report.sections.differences import ARROWS, metric_title, split_name
from mvbench.report.sections.overview import FILLED_NOTE, mark_notes, marks_of
from mvbench.report.units import unit_of
from mvbench.wording import MISSING, counted

_BRIEF_ROWS = 12


def leaderboard_blocks(findings: Findings, *, brief: bool = False) -> Iterator[Block]:
    """A `brief` one has the head, the suite's own learners, and fewer columns."""
    if board := findings.leaderboard:
        yield leaderboard_table(findings, board, brief=brief)
        yield Paragraph(" ".join(leaderboard_notes(findings, board, brief=brief)))


def leaderboard_table(findings: Findings, board: Leaderboard, *, brief: bool = False) -> Table:
    """A row per learner."""
    marks = {each.name: marks_of(each, findings.study) for each in findings.study.learners}
    names = featured(findings, board, _BRIEF_ROWS if brief else None)
    shown = [each for each in board.standings if each.learner in names]
    rows = [
        {"learner": f"{each.place}. {each.learner}{marks[each.learner]}"}
        | _entries(board, each, brief)
        for each in shown
    ]
    caption = f"Leaderboard by {metric_title(board.metric)} {scope(findings, board)}"
    if len(shown) < len(board.standings):
        caption += f", {len(shown)} of {len(board.standings)} learners"
    align = "<".ljust(len(rows[0]), ">")
    return Table(list(rows[0]), [list(row.values()) for row in rows], align, caption)


def scope(findings: Findings, board: Leaderboard) -> str:
    """Such as `on 23 data sets`."""
    sized = len({c.train_size for each in findings.datasets for c in each.settings}) > 1
    where = counted(len(board.datasets), "data set") if board.ranking else board.datasets[0]
    return f"on {where} at {wording.train_size(board.train_size)}" if sized else f"on {where}"


def own_learners(findings: Findings) -> list[str]:
    """Those that were fitted for a comparison with stored ones."""
    study = findings.study
    return [each.name for each in study.learners if study.against and not each.stored]


def featured(findings: Findings, board: Leaderboard, most: int | None) -> list[str]:
    """Up to `most` learners: the suite's own, the baseline, and then the best."""
    wanted = {board.baseline, *own_learners(findings)}
    names = [each.learner for each in board.standings]
    return sorted(names, key=lambda name: name not in wanted)[:most]


def standing_sentences(findings: Findings) -> list[str]:
    """The places of the suite's own learners among the stored ones."""
    board, own = findings.leaderboard, own_learners(findings)
    if board is None:
        return []
    found = [
        f"{each.learner} ranks {each.place}" for each in board.standings if each.learner in own
    ]
    total = f" of {len(board.standings)} by {board.metric.name} {scope(findings, board)}."
    return [wording.listed(found, 4) + total] if found else []


def _entries(board: Leaderboard, each: Standing, brief: bool) -> dict[str, str]:
    sizes = [abs(s.score) for s in board.standings if abs(s.score) > 0]
    size = 1.0 if board.ranking else min(sizes, default=1.0)
    unit, test = unit_of(board.metric, size), each.test
    score = unit.score(each.score) + _filled_mark(each, UNALTERED)
    entries = {board.metric.name: MISSING if math.isnan(each.score) else score}
    if ranking := board.ranking:
        low, high = ranking.rank_intervals[each.learner]
        interval = "" if brief else f" ({low:.1f} to {high:.1f})"
        entries["mean rank"] = f"{ranking.mean_ranks[each.learner]:.1f}{interval}"
    entries["difference"] = "" if each.learner == board.baseline else MISSING
    if test and not math.isnan(test.difference):
        interval = "" if math.isnan(test.low) else f" ({unit.interval(test.low, test.high)})"
        entries["difference"] = (
            ARROWS.get(test.verdict, "") + unit.difference(test.difference) + interval
        )
    if ranking:
        record = f"{test.wins}/{test.ties}/{test.losses}" if isinstance(test, PairwiseTest) else ""
        entries["wins/ties/losses"] = record
    if not brief:
        for at, change in each.changes.items():
            text = unit.difference(change) + _filled_mark(each, at)
            entries[" ".join(at)] = MISSING if math.isnan(change) else text
        if metric := board.calibration:
            text = wording.unit_of(metric).score(each.calibration)
            entries[metric.name] = MISSING if math.isnan(each.calibration) else text
    entries["seconds"] = MISSING if math.isnan(each.seconds) else wording.seconds(each.seconds)
    return entries


def _filled_mark(standing: Standing, at: Level) -> str:
    return FILLED_MARK if at in standing.filled else ""


def leaderboard_notes(findings: Findings, board: Leaderboard, *, brief: bool = False) -> list[str]:
    """Sentences on its columns and marks."""
    return list(_notes(findings, board, brief))


def _notes(findings: Findings, board: Leaderboard, brief: bool) -> Iterator[str]:
    study = findings.study
    yield (
        f"Differences are from {board.baseline or 'each baseline'}, with "
        f"{100 * (1 - study.alpha):g}% intervals."
    )
    if board.why_untested:
        yield board.why_untested
    else:
        test = "Wilcoxon's test" if board.ranking else "the default test"
        yield (
            f"↑ and ↓ mark a learner that is significantly better or worse ({test}, Holm-adjusted)."
        )
    yield from mark_notes(study)
    levels = {UNALTERED} if brief else {UNALTERED, *board.standings[0].changes}
    if any(each.filled & levels for each in board.standings):
        yield FILLED_NOTE
    yield from board.notes
    if brief:
        return
    if board.ranking:
        yield "Entries are means over the data sets, and intervals are t intervals over them."
    if board.standings[0].changes:
        yield f"A condition's column has the change in {board.metric.name} under it."
    yield f"Seconds are those of fitting on one {split_name(study)}, tuning included."
    if own_learners(findings):
        yield "A stored learner's may be from another machine."
