"""One store from those of runs that were made apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from mvbench.errors import InputError
from mvbench.records import Cell, DatasetRecord, LearnerRecord, Study
from mvbench.store.database import Store
from mvbench.store.differences import difference, entries_of

R = TypeVar("R", DatasetRecord, LearnerRecord)
_Place = tuple[str, str, str, int]


@dataclass(frozen=True)
class _Found:
    store: Store
    cell: Cell
    status: str


class Merge:
    """Checks that the stores belong together, and writes nothing until `write`.

    What the report compares and quotes comes from the first.
    """

    def __init__(self, stores: Sequence[Store]) -> None:
        self._studies: dict[Store, Study] = {}
        for store in stores:
            study = store.checked_study()
            for earlier, other in self._studies.items():
                if problem := difference(other, study) or _code_difference(other, study):
                    raise _mismatch(earlier, store, problem)
            self._studies[store] = study
        self.study = _joined(list(self._studies.values()))
        self._cells: dict[_Place, _Found] = {}
        self._tested: dict[tuple[str, str, int], tuple[Store, np.ndarray]] = {}
        had = {record.name for record in self.study.datasets if record.rows}
        for store, study in self._studies.items():
            lacked = had & {record.name for record in study.datasets if not record.rows}
            for cell, outcome in store.cells():
                if cell.dataset not in lacked:
                    self._add(_Found(store, cell, outcome.status))

    def _add(self, new: _Found) -> None:
        cell = new.cell
        place = cell.dataset, cell.learner, cell.train_size, cell.split
        old = self._cells.setdefault(place, new)
        if new.status == "ok":
            rows, split = new.store.predictions(cell.key), f"split {cell.split} of '{cell.dataset}'"
            first, tested = self._tested.setdefault((place[0], *place[2:]), (new.store, rows.rows))
            if not np.array_equal(tested, rows.rows):
                raise _mismatch(first, new.store, f"{split} tests other rows")
            if old is not new and old.status == "ok":
                earlier = old.store.predictions(old.cell.key)
                if not np.array_equal(earlier.arrays["predicted"], rows.arrays["predicted"]):
                    problem = f"both ran '{cell.learner}' on {split}, with other predictions"
                    raise _mismatch(old.store, new.store, problem)
        if old.status == "pending" or (new.status == "ok" and old.status != "ok"):
            self._cells[place] = new

    def write(self, into: Store) -> None:
        """Make the merged study the current one of `into`."""
        found = list(self._cells.values())
        for each in {e.cell.key: e for e in sorted(found, key=lambda e: e.status == "ok")}.values():
            if each.status != "pending":
                outcome, predictions = each.store.result(each.cell.key)
                into.put(
                    each.cell.key, replace(outcome, scored_by=self.study.scored_by), predictions
                )
        into.begin(self.study, _in_order(self.study, [each.cell for each in found]))
        for store in self._studies:
            for key in store.pool_keys():
                into.put(key, *store.result(key))


def _mismatch(first: Store, second: Store, problem: str) -> InputError:
    return InputError(
        f"{first.path.parent} and {second.path.parent} cannot be merged: {problem}. "
        "Nothing was written."
    )


def _code_difference(ours: Study, theirs: Study) -> str:
    code = {each.name: each.code for each in ours.learners}
    for each in theirs.learners:
        if each.code and code.get(each.name) not in (None, "", each.code):
            return f"the code of '{each.name}' changed between them. Run one under another name"
    return ""


def _joined(studies: Sequence[Study]) -> Study:
    first, suite = studies[0], dict(studies[0].suite)

    def union(kind: str, records: Iterable[R]) -> tuple[R, ...]:
        kept: dict[str, R] = {}
        for record in records:
            kept.setdefault(record.name, record)
        entries = {name: e for study in studies for name, e in entries_of(study, kind).items()}
        for study in reversed(studies):  # An entry that was run goes before one that was not.
            ran = {each.name for each in getattr(study, kind)}
            entries |= {name: e for name, e in entries_of(study, kind).items() if name in ran}
        suite[kind] = list(entries.values())
        return tuple(kept[name] for name in entries if name in kept)

    every = sorted((each for s in studies for each in s.datasets), key=lambda each: not each.rows)
    datasets = tuple(
        replace(
            record,
            filled=tuple(
                dict.fromkeys(n for e in every if e.name == record.name for n in e.filled)
            ),
        )
        for record in union("datasets", every)
    )
    learners = union("learners", (each for study in studies for each in study.learners))
    notes = [note for study in studies for note in study.notes]
    for key, what in (("machine", "machines: do not compare times"), ("mvbench", "releases")):
        if any(study.environment.get(key) != first.environment.get(key) for study in studies):
            notes.append(f"Merged from runs on different {what}.")
    return replace(
        first,
        suite=suite,
        datasets=datasets,
        learners=learners,
        ablations=tuple({each.name: each for s in studies for each in s.ablations}.values()),
        notes=tuple(dict.fromkeys(notes)),
        against=next(filter(None, (study.against for study in studies)), ""),
        scored_by=first.scored_by if len({study.scored_by for study in studies}) == 1 else "",
    )


def _in_order(study: Study, cells: Sequence[Cell]) -> list[Cell]:
    """As one run lists them. Ablations keep their order, by the learner that they belong to."""
    datasets = {record.name: at for at, record in enumerate(study.datasets)}
    sizes = {
        key: at for at, key in enumerate(dict.fromkeys((c.dataset, c.train_size) for c in cells))
    }
    learners = {record.name: at for at, record in enumerate(study.learners)}
    learners |= {
        each.name: len(learners) + learners.get(each.variant.line, 0)
        for each in study.ablations
        if each.variant
    }
    return sorted(
        cells,
        key=lambda c: (datasets[c.dataset], sizes[c.dataset, c.train_size], learners[c.learner]),
    )
