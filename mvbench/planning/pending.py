"""What a run has left to do, given its plan and what the store already holds."""

import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import NamedTuple

from mvbench.errors import DamagedStore, InputError
from mvbench.io.limits import gigabytes, total_memory
from mvbench.planning.plan import Copy, Job, Plan, Selection, make_plan
from mvbench.records import Cell, Outcome
from mvbench.registry.sources import file_digest
from mvbench.store.database import FILE_NAME, Store
from mvbench.store.recovery import sound_cells
from mvbench.suite.binding import BoundSuite


class Status(NamedTuple):
    ok: bool = False
    scored_by: str = ""
    seconds: float = 0.0


@dataclass(frozen=True)
class Stored:
    """The usable outcomes, and the names of the data sets in the last report."""

    statuses: dict[str, Status] = field(default_factory=dict)
    datasets: frozenset[str] = frozenset()
    damaged: bool = False

    @classmethod
    def read(cls, folder: Path) -> "Stored":
        if not (folder / FILE_NAME).is_file():
            return cls()
        try:
            with Store(folder) as store:
                store.check_tables()
                study, statuses = store.study(), _statuses(store.outcomes())
        except DamagedStore:
            return cls(_statuses(cell[:2] for cell in sound_cells(folder)), damaged=True)
        records = study.datasets if study else ()
        return cls(statuses, frozenset(record.name for record in records if record.rows))


def _statuses(outcomes: Iterable[tuple[str, Outcome]]) -> dict[str, Status]:
    """Without the outcomes that stand on a source file which has changed since."""
    digest_now = functools.cache(file_digest)
    return {
        key: Status(outcome.status == "ok", outcome.scored_by, outcome.total_seconds or 0.0)
        for key, outcome in outcomes
        if all(digest_now(path) == digest for path, digest in outcome.sources.items())
    }


@dataclass(frozen=True)
class PendingWork:
    """`cells` go in the report, and `selected` are the suite's own that were asked for.

    A selected cell has its key in `known_outcomes` or in `to_run`, or is reused. `workers` is how
    many cells share this machine's memory, or None if they run elsewhere.
    """

    plan: Plan
    selection: Selection
    fresh: bool
    workers: int | None
    stored: Stored

    @functools.cached_property
    def selected(self) -> list[Cell]:
        return [c for c in self.plan.cells if c in self.selection and c.key not in self.plan.copies]

    @functools.cached_property
    def cells(self) -> list[Cell]:
        stored = self.stored.statuses
        return [cell for cell in self.plan.cells if cell in self.selection or cell.key in stored]

    @functools.cached_property
    def _missing(self) -> dict[str, Job]:
        jobs, stored = self.plan.jobs, self.stored.statuses

        def usable(status: Status) -> bool:
            return status.ok and status.seconds <= (self.plan.suite.written.protocol.timeout or inf)

        # Split by split, so that a partial report and the time left both speak for the whole.
        return {
            cell.key: jobs[cell.key]
            for cell in sorted(self.selected, key=lambda cell: cell.split)
            if cell.key in jobs and (self.fresh or not usable(stored.get(cell.key, Status())))
        }

    @functools.cached_property
    def known_outcomes(self) -> dict[str, Outcome]:
        """The outcomes that are known without running a cell, those too large among them."""
        if self.workers is None:
            return self.plan.known_outcomes
        total, skips = total_memory(), {}
        # From the smallest need up: each is counted with the largest that may run beside it.
        beside: list[float] = []
        needs = Counter(job.memory for job in self._missing.values())
        for need in sorted(needs):
            running = (beside + [need] * min(needs[need], self.workers))[-self.workers :]
            if sum(running) > total:
                skips[need] = Outcome("skipped", too_large(need, running, total))
            else:
                beside = running
        skipped = {
            key: skips[job.memory] for key, job in self._missing.items() if job.memory in skips
        }
        return self.plan.known_outcomes | skipped

    @functools.cached_property
    def to_run(self) -> dict[str, Job]:
        return {key: job for key, job in self._missing.items() if key not in self.known_outcomes}

    @functools.cached_property
    def to_copy(self) -> dict[str, Copy]:
        """The reference's cells that the store lacks."""
        keys = (cell.key for cell in self.cells if cell.key not in self.stored.statuses)
        return {key: self.plan.copies[key] for key in keys if key in self.plan.copies}

    @functools.cached_property
    def to_score(self) -> set[str]:
        """The keys of stored cells whose predictions other metrics have scored."""
        stale = {
            key
            for key, status in self.stored.statuses.items()
            if status.ok and status.scored_by != self.plan.scored_by
        }
        return stale.intersection(cell.key for cell in self.cells) - self._missing.keys()

    @property
    def reused(self) -> int:
        """How many selected cells the store already holds."""
        return sum(c.key in self.plan.jobs and c.key not in self._missing for c in self.selected)


def too_large(need: float, running: list[float], total: int) -> str:
    """Why a fit cannot run beside the others, from the bytes that each needs."""
    facts = f"a fit needs about {gigabytes(need)} of memory"
    if need > total:
        return f"{facts}, and there are {gigabytes(total)}. Train on fewer rows, as with 'sample'."
    return (
        f"{facts}, so {len(running)} workers need {gigabytes(sum(running))}, and there are "
        f"{gigabytes(total)}. Run it with --jobs {int(total // need)}."
    )


def find_pending(
    suite: BoundSuite,
    folder: Path,
    selection: Selection,
    *,
    fresh: bool,
    offline: bool,
    workers: int | None,
) -> PendingWork:
    """Plan a run into `folder`, without writing to it.

    Cells outside the selection are not run, but stay in the report if their result is stored.
    All of a reference's learners are in it, unless the selection names some.
    """
    selection.check(suite)
    if reference := suite.reference:
        if reference.folder.resolve() == folder.resolve():
            raise InputError(f"{folder} is the reference. Choose another output folder.")
        if selection.learners and set(selection.learners).isdisjoint(reference.learners):
            selection = replace(selection, learners=[*selection.learners, *reference.learners])
    selection, stored = selection.with_variants(datasets=suite.datasets), Stored.read(folder)
    names = [each.name for each in suite.datasets if selection.has_dataset(each.name)]
    plan = make_plan(suite, {*names, *stored.datasets}, offline=offline, on_cluster=workers is None)
    selection = selection.with_variants(learners=[*suite.learners, *plan.ablations.values()])
    return PendingWork(plan, selection, fresh, workers, stored)
