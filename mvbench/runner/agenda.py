"""What a run has left to do, given its plan and what the store already holds."""

from dataclasses import dataclass
from pathlib import Path

from mvbench.runner.plan import Job, Plan, Selection, make_plan
from mvbench.store.database import FILE_NAME, Store
from mvbench.store.records import Cell
from mvbench.suite.binding import BoundSuite


@dataclass(frozen=True)
class Agenda:
    """`cells` go in the report, and `selected` are those that were asked for.

    A selected cell is settled by the plan, has its key in `to_run`, or is reused.
    """

    plan: Plan
    cells: list[Cell]
    selected: list[Cell]
    to_run: dict[str, Job]
    selection: Selection
    fresh: bool

    @property
    def reused(self) -> int:
        """How many selected cells the store already holds."""
        return sum(c.key in self.plan.jobs and c.key not in self.to_run for c in self.selected)

    def brought_up_to_date(self, folder: Path) -> "Agenda":
        """The same plan against the store as it is now: another run may have added to it."""
        return _agenda(self.plan, _stored(folder)[0], self.selection, fresh=self.fresh)


def make_agenda(
    suite: BoundSuite, folder: Path, selection: Selection, *, fresh: bool, offline: bool
) -> Agenda:
    """Plan a run into `folder`, without writing to it.

    Cells outside the selection are not run, but stay in the report if their result is stored.
    """
    selection.check(suite)
    statuses, earlier = _stored(folder)
    names = [each.name for each in suite.datasets if selection.has_dataset(each.name)]
    plan = make_plan(suite, {*names, *earlier}, offline=offline)
    return _agenda(plan, statuses, selection, fresh=fresh)


def _stored(folder: Path) -> tuple[dict[str, str], set[str]]:
    """Each stored outcome's status, and the names of the data sets in the last report."""
    if not (folder / FILE_NAME).is_file():
        return {}, set()
    with Store(folder) as store:
        statuses, study = store.statuses(), store.study()
    return statuses, {record.name for record in study.datasets if record.rows} if study else set()


def _agenda(plan: Plan, statuses: dict[str, str], selection: Selection, *, fresh: bool) -> Agenda:
    selected = [cell for cell in plan.cells if cell in selection]
    # Split by split, so that a partial report and the time left both speak for the whole.
    to_run = {
        cell.key: plan.jobs[cell.key]
        for cell in sorted(selected, key=lambda cell: cell.split)
        if cell.key in plan.jobs and (fresh or statuses.get(cell.key) != "ok")
    }
    cells = [cell for cell in plan.cells if cell in selection or cell.key in statuses]
    return Agenda(plan, cells, selected, to_run, selection, fresh)
