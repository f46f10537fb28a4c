"""Whether packed results are complete, follow the protocol, and come from a suite's learners."""

import random
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mvbench.api import Run
from mvbench.errors import InputError
from mvbench.execution.execute import Resources, execute
from mvbench.planning.matching import record_in, tested_rows
from mvbench.planning.plan import Plan, Selection
from mvbench.records import Study
from mvbench.store.differences import mismatch
from mvbench.store.packed import Packed, rows_digest, without_learners
from mvbench.store.reference import Reference
from mvbench.submission import refitted
from mvbench.submission.answers import answer
from mvbench.submission.local_paths import study_without_folders
from mvbench.submission.refitted import Refitted
from mvbench.suite.binding import BoundSuite
from mvbench.wording import counted, listed

_DATASETS_DRAWN = 3


@dataclass(frozen=True)
class Finding:
    """`checked` is false for the one that says what was not checked."""

    passed: bool
    text: str
    checked: bool = True


def verify(suite: BoundSuite, packed: Reference, selection: Selection) -> Iterator[Finding]:
    """Fit the learners again on the selected data sets, or else on three drawn at random."""
    if not isinstance(packed, Packed):
        raise InputError(f"{packed.folder} is the folder of a run. Pack it with 'mvbench pack'.")
    selection.check(suite)
    selection = selection.with_variants(suite.datasets, suite.learners)
    names = [each.name for each in suite.learners]
    names = [name for name in names if name in selection.learners or not selection.learners]
    if not names:
        raise InputError(f"{suite.source.label} has no learner of its own to verify.")
    if problem := _departure(suite.reference or packed, packed):
        yield Finding(False, f"It does not follow the reference: {problem}.")
        return
    others = [name for name in packed.learners if name not in names]
    if others and not selection.learners:
        yield Finding(False, f"It also holds {listed(others, 6)}, which the suite does not name.")
    yield from (_completeness(packed, name) for name in names)
    stored = [name for name in names if name in packed.learners]
    shared = [each.name for each in suite.datasets if each.name in packed.rows]
    # Unseeded, so that nobody can know beforehand which will be fitted again.
    datasets = selection.datasets or random.sample(shared, min(_DATASETS_DRAWN, len(shared)))
    if stored:
        yield from _reproduction(suite, packed, Selection(datasets, stored))
    yield _not_checked(others, [name for name in packed.rows if name not in datasets])


def _mismatch(reference: Study, run: Study) -> str:
    return mismatch(study_without_folders(reference), study_without_folders(run))


def _departure(reference: Reference, packed: Packed) -> str:
    digests = {name: rows_digest(rows) for name, rows in packed.rows.items()}
    other = [
        name for name, rows in reference.rows.items() if rows_digest(rows) != digests.get(name)
    ]
    if problem := _mismatch(reference.study, packed.study):
        return problem
    return f"its splits of {listed(other, 4)} differ" if other else ""


def _completeness(packed: Packed, learner: str) -> Finding:
    """A time-out is a result only under a protocol that has a time limit."""
    results = ("ok", "timeout") if packed.study.suite["protocol"].get("timeout") else ("ok",)
    statuses = {
        (cell.dataset, cell.train_size, cell.split): outcome.status
        for cell, outcome in packed.cells.items()
        if cell.learner == learner
    }
    places = [(name, *split) for name, rows in packed.rows.items() for split in rows.splits]
    if lacking := [place[0] for place in places if statuses.get(place) not in results]:
        names = listed(list(dict.fromkeys(lacking)), 6)
        return Finding(False, f"{learner} lacks results on {names}.")
    timeouts = list(statuses.values()).count("timeout")
    if timeouts == len(places):
        return Finding(False, f"{learner} has no predictions: every cell timed out.")
    late = f", of which {timeouts:,} timed out" if timeouts else ""
    return Finding(True, f"{learner} has all {len(places):,} cells{late}.")


def _not_checked(learners: Sequence[str], datasets: Sequence[str]) -> Finding:
    parts = []
    if datasets:
        parts.append(f"the results on {counted(len(datasets), 'data set')} ({listed(datasets, 4)})")
    if learners:
        parts.append(f"{counted(len(learners), 'other learner')} ({listed(learners, 4)})")
    parts += [
        "the times, beyond being plausible",
        "whether the grid or the method was chosen by test scores",
        "whether the plugin's code finds the labels for itself",
    ]
    return Finding(True, f"Not checked: {'; '.join(parts)}.", checked=False)


def _reproduction(suite: BoundSuite, packed: Packed, selection: Selection) -> Iterator[Finding]:
    splits_only = replace(packed, cells={}, study=without_learners(packed.study, packed.rows))
    with tempfile.TemporaryDirectory() as scratch:
        learners = tuple(each for each in suite.learners if each.name in selection.learners)
        bound = replace(suite, reference=splits_only, learners=learners, oracle=False)
        folder = Path(scratch)
        run = Run.planned(bound, folder, selection, Resources(), fresh=True, offline=False)
        execute(run.pending, folder, run.resources, lambda _: None)
        fresh = Reference.read(folder)
        if problem := _mismatch(packed.study, fresh.study):
            yield Finding(False, f"The suite is not the one that was run: {problem}.")
        for learner in selection.learners:
            yield from _learner(run.pending.plan, fresh, packed, learner, selection.datasets)


def _learner(
    plan: Plan, fresh: Reference, packed: Packed, learner: str, datasets: Collection[str]
) -> Iterator[Finding]:
    compared: list[Refitted] = []
    for dataset in (record.name for record in fresh.study.datasets if record.name in datasets):
        cells, problems = _paired(plan, fresh, packed, learner, dataset)
        problems += refitted.problems(cells, plan.scorers[dataset]) if cells else ()
        filled = [learner in record_in(each, dataset).filled for each in (fresh, packed)]
        if filled == [True, False]:
            problems.append("it is given means for absent views, and is not marked so")
        found = "; ".join(dict.fromkeys(problems)) or refitted.agreement(plan.suite.task, cells)
        yield Finding(not problems, f"{learner} on {dataset}, fitted again: {found}.")
        compared += cells
    if not compared:
        yield Finding(False, f"{learner}: no prediction was compared. Name other data sets.")
        return
    records = [
        next(r for r in each.study.learners if r.name == learner) for each in (fresh, packed)
    ]
    for problem in refitted.overall_problems(plan.suite.task, compared, *records):
        yield Finding(False, f"{learner}: {problem}.")


def _paired(
    plan: Plan, fresh: Reference, packed: Packed, learner: str, dataset: str
) -> tuple[list[Refitted], list[str]]:
    """The cells that finished both times, and what is wrong with the others."""
    twins = {(c.dataset, c.learner, c.train_size, c.split): c for c in packed.cells}
    limit, cells, problems = plan.suite.written.protocol.timeout, [], []
    task = plan.suite.task
    with fresh.opened() as ours, packed.opened() as theirs:
        for cell, outcome in fresh.cells.items():
            twin = twins.get((dataset, learner, cell.train_size, cell.split))
            if (cell.learner, cell.dataset) != (learner, dataset) or twin is None:
                continue
            stored, seconds = packed.cells[twin], outcome.total_seconds or 0
            if stored.status == "ok" and outcome.status == "ok":
                job = plan.jobs[cell.key]
                tested = tested_rows(task, plan.datasets[job.data], job.rows.test)
                rows = task.aligned([ours(cell, tested), tested])[0]
                rounded = answer(rows, outcome, plan.scorers[dataset], exact=False)
                # Rounded as the stored ones were, of which older packs keep fewer arrays.
                kept = packed.answers[twin].columns.keys()
                if kept <= rounded.columns.keys():
                    columns = {name: rounded.columns[name] for name in kept}
                    rows = replace(rounded, columns=columns).on(task, rows)
                cells.append(Refitted(stored, theirs(twin, tested), outcome, rows))
            elif stored.status == "ok":
                problems.append(f"{outcome.status}: {outcome.reason}")
            elif outcome.status == "ok" and limit and seconds < limit / refitted.SLOWEST_MACHINE:
                problems.append(f"a cell with the status '{stored.status}' finishes in good time")
    return cells, problems
