"""The section on conditions, sweeps and ablations: a table for each, and its tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.analysis.sweeps import Step, Sweep
from mvbench.analysis.variants import switch_sweeps
from mvbench.records import LearnerRecord
from mvbench.report.blocks import (
    BEST_MARK,
    Block,
    Entry,
    Fold,
    Heading,
    Paragraph,
    Table,
)
from mvbench.report.sections.differences import (
    ARROWS,
    VERDICTS,
    arrows_note,
    scores_title,
    split_name,
)
from mvbench.report.sections.learner_tables import learner_table
from mvbench.report.sections.overview import (
    FILLED_NOTE,
    best_note,
    score_entry,
    stored_notes,
    transductive_notes,
)
from mvbench.report.sections.switches import switch_tables
from mvbench.report.units import unit_in

ONE_VIEW = "A view's name stands for a fit on that view alone."
_LINES_ON_SHOW = 24
_TITLES = {
    "condition": "Test rows under {}",
    "generator": "Views generated at each {}",
    "labels": "Noisy training labels",
    "learner": "Sensitivity to {}",
    "ablation": "Which {} matter",
}
_ORIGINS = {
    "condition": "on unaltered rows",
    "generator": "at the first level",
    "labels": "at the first level",
    "learner": "at its first level",
    "ablation": "with all views",
}


@dataclass(frozen=True)
class SweepGroup:
    """One sweep of the suite, on each data set and at each training size."""

    sweeps: Sequence[Sweep]

    @property
    def title(self) -> str:
        return _TITLES[self.sweeps[0].kind].format(self.sweeps[0].name)

    @property
    def key(self) -> str:
        """Words for the name of its figure, and the label of its table."""
        first = self.sweeps[0]
        return "ablation" if first.kind == "ablation" else f"{first.kind} {first.name}"

    @property
    def origin(self) -> str:
        """Where a learner stands when its change is zero."""
        return _ORIGINS[self.sweeps[0].kind]

    def place(self, sweep: Sweep) -> str:
        """The data set, and the training size if there are several."""
        if sum(each.dataset == sweep.dataset for each in self.sweeps) == 1:
            return sweep.dataset
        return f"{sweep.dataset} at {wording.train_size(sweep.train_size)}"

    def steps(self) -> Iterator[tuple[Entry, Step]]:
        """Each step, under a title that tells it from the others."""
        for sweep in self.sweeps:
            place = self.place(sweep) if len(self.sweeps) > 1 else ""
            for step in sweep.steps:
                yield Entry(f"{place}, {step.level}" if place else step.level, group=place), step


def sweep_groups(findings: Findings) -> list[SweepGroup]:
    """The suite's sweeps, conditions first. Those over switches have tables of their own."""
    groups = defaultdict(list)
    switched = {
        (each.variant.parameter, each.variant.line)
        for variants in switch_sweeps(findings.study.learners).values()
        for each in variants
        if each.variant
    }
    for sweep in sorted(findings.sweeps, key=lambda each: list(_TITLES).index(each.kind)):
        if sweep.kind != "learner" or {(sweep.parameter, n) for n in sweep.learners} - switched:
            groups[sweep.kind, sweep.name].append(sweep)
    return list(map(SweepGroup, groups.values()))


def sweep_blocks(findings: Findings, *, plain: bool = False) -> Iterator[Block]:
    """The section. `plain` is for text with no bold, and leaves out the tests."""
    groups, best_mark = sweep_groups(findings), BEST_MARK if plain else "Bold"
    ablations = list(switch_tables(findings, best_mark))
    if groups or ablations:
        yield Heading("Conditions and sweeps")
    for group in groups:
        notes = sweep_notes(findings, group, best_mark)
        blocks: list[Block] = [sweep_table(findings, group), Paragraph(" ".join(notes))]
        yield Fold(group.title, blocks, closed=len(list(group.steps())) > _LINES_ON_SHOW)
        if not plain:
            yield Fold(f"{group.title}: the tests", list(_test_tables(findings, group)))
    for name, table, notes in ablations:
        yield Fold(f"Ablation of {name}", [table, Paragraph(" ".join(notes))], closed=False)


def sweep_table(findings: Findings, group: SweepGroup) -> Table:
    """Mean ± std at each level, marked against the other learners and against the first level."""
    names = list(dict.fromkeys(name for sweep in group.sweeps for name in sweep.learners))
    lines = [[title, *(_entry(step, n) for n in names)] for title, step in group.steps()]
    first, metric = group.sweeps[0], findings.study.metrics[0]
    caption = group.title
    if len(group.sweeps) == 1:
        caption += f", on {group.place(first)}"
    if first.kind == "condition" and first.parameter:
        caption += f", by {first.parameter}"
    caption += f": {scores_title(metric)}, mean ± standard deviation"
    caption += f" over {split_name(findings.study)}s"
    records = [record_of(findings, first, name) for name in names]
    return learner_table(findings, first.parameter or "test rows", records, lines, caption)


def record_of(findings: Findings, sweep: Sweep, name: str) -> LearnerRecord:
    """The learner that a sweep has under this name. Of swept learners, the first variant."""
    for learner in findings.study.learners:
        place = learner.variant and (learner.variant.line, learner.variant.parameter)
        if place == (name, sweep.parameter) if sweep.kind == "learner" else learner.name == name:
            return replace(learner, name=name)
    return LearnerRecord(name, "")


def _entry(step: Step, learner: str) -> Entry:
    entry = score_entry(step.setting, learner, learner in step.filled)
    change = step.changes.get(learner)
    return replace(entry, text=(ARROWS.get(change.verdict, "") if change else "") + entry.text)


def sweep_notes(findings: Findings, group: SweepGroup, best_mark: str) -> list[str]:
    """Sentences on the marks that the table uses."""
    steps, first = [step for _, step in group.steps()], group.sweeps[0]
    changes = (change for step in steps for change in step.changes.values())
    notes = [arrows_note(f"the learner's own {group.origin}", changes, findings.study.alpha)]
    if any(len(step.setting.summaries) > 1 for step in steps):
        notes.append(best_note(best_mark, [step.setting for step in steps], findings.study.alpha))
    if best_mark != BEST_MARK and any(len(step.setting.summaries) > 2 for step in steps):
        notes.append("The second best is underlined.")
    if first.kind == "ablation":
        notes.append(ONE_VIEW)
    if first.kind == "condition":
        notes.append("Models were tuned and fitted once, on unaltered rows.")
    if any(step.filled & step.setting.summaries.keys() for step in steps):
        notes.append(FILLED_NOTE)
    records = [record_of(findings, s, name) for s in group.sweeps for name in s.learners]
    notes += transductive_notes(records)
    return notes + stored_notes(findings.study)


def _test_tables(findings: Findings, group: SweepGroup) -> Iterator[Table]:
    level = 100 * (1 - findings.study.alpha)
    changes, rivals = [], []
    for title, step in group.steps():
        unit = unit_in(step.setting)
        changes += [(title.text, name, name, c, unit) for name, c in step.changes.items()]
        for c in step.setting.comparisons:
            if findings.baseline or step.setting.best in (c.a, c.b):
                rivals.append((title.text, f"{c.a} vs {c.b}", c.a, c, unit))
    between = "Between learners" if findings.baseline else "Between learners, against the best"
    for caption, subject, tests in (
        (f"Each learner minus itself {group.origin}", "learner", changes),
        (between, "comparison", rivals),
    ):
        rows = [
            [
                title,
                about,
                unit.difference(c.difference),
                unit.interval(c.low, c.high),
                wording.p_value(c.p_adjusted),
                VERDICTS[c.verdict].format(a=name),
            ]
            for title, about, name, c, unit in tests
        ]
        header = ["level", subject, "difference", f"{level:g}% interval", "p (Holm)", "verdict"]
        if rows:
            yield Table(header, rows, "<<>>><", caption)
