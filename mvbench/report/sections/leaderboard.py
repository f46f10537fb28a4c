"""The leaderboard as a table, and where the suite's own learners stand in it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from mvbench import wording
from mvbench.analysis.across import PairwiseTest
from mvbench.analysis.findings import Findings
from mvbench.analysis.leaderboard import Leaderboard, Standing
from mvbench.records import UNALTERED, Level, Study
from mvbench.report.blocks import FILLED_MARK, Block, Entry, Fold, Paragraph, Table
from mvbench.report.sections.differences import ARROWS, metric_title, split_name
from mvbench.report.sections.learner_tables import marks_of, paper_label
from mvbench.report.sections.overview import FILLED_NOTE, mark_notes
from mvbench.report.units import unit_of
from mvbench.wording import MISSING, counted

_BRIEF_ROWS = 12


def leaderboard_blocks(findings: Findings, *, brief: bool = False) -> Iterator[Block]:
    """A `brief` one has the head, the suite's own learners, and fewer columns."""
    if board := findings.leaderboard:
        yield leaderboard_table(findings, board, brief=brief)
        yield Paragraph(" ".join(leaderboard_notes(findings, board, brief=brief)))
        if board.domains and not brief:
            yield Fold("By domain", [domain_table(findings, board)])


def domain_table(findings: Findings, board: Leaderboard) -> Table:
    """Each learner's mean difference from the baseline, in each domain."""
    unit = unit_of(board.metric)
    rows: list[list[str | Entry]] = []
    for each in board.standings:
        found = (each.by_domain.get(domain) for domain in board.domains)
        texts = [MISSING if value is None else unit.difference(value) for value in found]
        rows.append([_name(findings.study, each), *texts])
    header = ["learner", *(f"{domain} ({count})" for domain, count in board.domains.items())]
    caption = (
        f"Mean difference in {metric_title(board.metric)} from {board.baseline}, over the data "
        "sets of each domain, whose number is in brackets. These are not tested"
    )
    return Table(header, rows, "<".ljust(len(header), ">"), caption, sortable=True)


def _name(study: Study, standing: Standing) -> Entry:
    [record] = [each for each in study.learners if each.name == standing.learner]
    text = f"{standing.place}. {record.name}{marks_of(record, study)}"
    return Entry(text, "own" if record.name in study.own_learners else "")


def leaderboard_table(findings: Findings, board: Leaderboard, *, brief: bool = False) -> Table:
    """A row per learner."""
    study, shown = findings.study, list(board.standings)
    if brief:
        wanted = {board.baseline, *study.own_learners}
        kept = sorted(shown, key=lambda each: each.learner not in wanted)[:_BRIEF_ROWS]
        shown = [each for each in shown if each in kept]
    records = {each.name: each for each in study.learners}
    rows: list[list[str | Entry]] = []
    paper_rows: list[list[str | Entry]] = []
    for each in shown:
        name, entries = _name(study, each), _entries(study, board, each, brief)
        label = replace(paper_label(records[each.learner], study), style=name.style)
        rows.append([name, *entries.values()])
        paper_rows.append([str(each.place), label, *entries.values()])
    caption = f"Leaderboard by {metric_title(board.metric)} {scope(findings, board)}"
    if len(shown) < len(board.standings):
        caption += f", {len(shown)} of {len(board.standings)} learners"
    header = ["learner", *entries]
    align = "<".ljust(len(header), ">")
    paper = Table(["", *header], paper_rows, ">" + align, stubs=2)
    return Table(header, rows, align, caption, for_paper=[paper], sortable=True)


def scope(findings: Findings, board: Leaderboard) -> str:
    """Such as `on 23 data sets`."""
    sized = len({c.train_size for each in findings.datasets for c in each.settings}) > 1
    where = counted(len(board.datasets), "data set") if board.ranking else board.datasets[0]
    return f"on {where} at {wording.train_size(board.train_size)}" if sized else f"on {where}"


def standing_sentences(findings: Findings) -> list[str]:
    """The places of the suite's own learners among the others."""
    board, own = findings.leaderboard, findings.study.own_learners
    if board is None:
        return []
    found = [
        f"{each.learner} ranks {each.place}" for each in board.standings if each.learner in own
    ]
    total = f" of {len(board.standings)} by {board.metric.name} {scope(findings, board)}."
    return [wording.listed(found, 4) + total] if found else []


def _entries(study: Study, board: Leaderboard, each: Standing, brief: bool) -> dict[str, str]:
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
    if not brief and _has_ratios(board):
        entries["error ratio"] = (
            MISSING if math.isnan(each.error_ratio) else f"{each.error_ratio:.2f}"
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
            title = metric.name if _calibrated(study) else f"raw {metric.name}"
            entries[title] = MISSING if math.isnan(each.calibration) else text
    entries["seconds"] = MISSING if math.isnan(each.seconds) else wording.seconds(each.seconds)
    return entries


def _has_ratios(board: Leaderboard) -> bool:
    return any(not math.isnan(each.error_ratio) for each in board.standings)


def _calibrated(study: Study) -> list[str]:
    return [each["name"] for each in study.suite.get("learners", ()) if each.get("calibrate")]


def _design_notes(findings: Findings, board: Leaderboard) -> Iterator[str]:
    """On each learner that was designed with some of these data sets in view."""
    unit, total = unit_of(board.metric), len(board.datasets)
    for each in board.standings:
        if each.unseen is None:
            continue
        [seen] = [r.designed_on for r in findings.study.learners if r.name == each.learner]
        names = dict.fromkeys(r.use for r in findings.study.datasets if r.use in seen)
        which = "all these data sets" if len(names) >= total else wording.listed(list(names), 8)
        yield f"{each.learner} was designed with {which} in view."
        if not each.unseen or each.learner == board.baseline:
            continue
        differs = f"it differs from {board.baseline} by {unit.difference(fmean(each.unseen))}"
        if len(each.unseen) == 1:
            yield f"On the one other data set {differs}."
        else:
            span = unit.interval(min(each.unseen), max(each.unseen))
            yield f"On the other {len(each.unseen)} data sets {differs} on average, from {span}."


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
    yield from _design_notes(findings, board)
    if _has_ratios(board):
        error = board.metric.name
        if board.metric.higher_is_better:
            error = f"100 minus its {error}"
        mean = ", as a geometric mean" if board.ranking else ""
        yield f"The error ratio is a learner's error ({error}) over that of {board.baseline}{mean}."
    if board.calibration and (calibrated := _calibrated(study)):
        yield f"{board.calibration.name} is raw, but for that of {wording.listed(calibrated, 6)}."
    if board.ranking:
        yield "Entries are means over the data sets, and intervals are t intervals over them."
    if board.standings[0].changes:
        change = "median change" if study.is_continuous and board.ranking else "change"
        yield f"A condition's column has the {change} in {board.metric.name} under it."
    yield f"Seconds are those of fitting on one {split_name(study)}, tuning included."
    if study.against and study.own_learners:
        yield "A stored learner's may be from another machine."
