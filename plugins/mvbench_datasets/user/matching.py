"""Matching the rows of several files, by an identifier or by position."""

import json
from collections.abc import Sequence

import numpy as np

from mvbench import InputError
from mvbench_datasets.user.categories import canonical
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.roles import identifier_kind


class Identifiers:
    """The ids in a column, each of which must be there, and there once."""

    def __init__(self, source: Source, column: int) -> None:
        self.source, self.column = source, column
        self.texts: list[str] = source.text(column).tolist()
        self._exact: dict[str, int] = {}
        for row, text in enumerate(self.texts):
            if not text:
                raise InputError(f"{source.place(row, column)}: the id is missing. Fill it in.")
            if (first := self._exact.setdefault(text, row)) != row:
                raise InputError(
                    f"{source.place(row, column)}: the id '{text}' is a duplicate of that in row "
                    f"{source.lines[first]}. Give each row its own, or if rows share it by "
                    "design, name the column as 'groups' and not as 'id'."
                )
        self._loose: dict[str, int] = {}

    def rows_of(self, ids: Sequence[str]) -> np.ndarray:
        """The row of each id, or -1. Another spelling serves if it fits one id alone."""
        rows = np.array([self._exact.get(text, -1) for text in ids], dtype=int)
        if (rows < 0).any() and not self._loose:
            for row, key in enumerate(map(canonical, self.texts)):
                self._loose[key] = -1 if key in self._loose else row
        for at in np.flatnonzero(rows < 0).tolist():
            rows[at] = self._loose.get(canonical(ids[at]), -1)
        return rows

    def order_of(self, other: "Identifiers", notes: list[str], *, view: bool) -> np.ndarray:
        """For each of these ids, its row in `other`. Only a file that is no `view` may differ."""
        rows = self.rows_of(other.texts)
        order = np.full(len(self.texts), -1)
        order[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
        lacking = np.flatnonzero(order < 0)
        extra = np.setdiff1d(np.arange(len(rows)), order)
        problems = [
            f"{len(at):,} of the ids in {one.source.name} are not in {two.source.name} (first "
            f"'{one.texts[at[0]]}', in row {one.source.lines[at[0]]})."
            for at, one, two in ((lacking, self, other), (extra, other, self))
            if len(at)
        ]
        if len(problems) > (0 if view else 1):
            raise InputError(f"{' '.join(problems)} Correct the ids, or remove those rows.")
        notes += problems
        return order


def evident_identifier(source: Source) -> int | None:
    """The unclaimed column that most plainly identifies the rows, if there is one."""
    kinds = {at: kind for at in source.free() if (kind := identifier_kind(source, at))}
    return min(kinds, key=lambda at: "identifier" not in kinds[at], default=None)


def counts_rows(source: Source, column: int, first: int) -> bool:
    """Whether the column merely numbers the rows in order, from `first`."""
    return np.array_equal(source.numbers(column)[0], first + np.arange(len(source)))


def check_positions(sources: Sequence[Source]) -> None:
    """Raise unless the files' rows can be matched by position."""
    found = [(each, at) for each in sources if (at := evident_identifier(each)) is not None]
    key = json.dumps(found[0][0].key(found[0][1]), ensure_ascii=False) if found else "COLUMN"
    if len(set(map(len, sources))) > 1:
        sizes = ", ".join(f"{each.name} has {len(each):,}" for each in sources)
        raise InputError(
            f"the files differ in their number of rows: {sizes}. Give each a row for every "
            f"example, match rows with id: {key}, or set 'header' or 'orientation'."
        )
    ids = [list(map(canonical, each.text(at).tolist())) for each, at in found]
    for one, (source, column) in enumerate(found):
        for two, (other, at) in enumerate(found[:one]):
            if ids[one] == ids[two]:
                continue
            numbered = any(
                counts_rows(each, where, 0) or counts_rows(each, where, 1)
                for each, where in ((source, column), (other, at))
            )
            same_heading = source.heading(column) == other.heading(at) != ""
            if numbered and not same_heading and set(ids[one]) != set(ids[two]):
                continue  # A program's own row numbers say nothing about the other's ids.
            row = int(np.argmax(np.array(ids[one]) != np.array(ids[two])))
            raise InputError(
                f"the files' identifiers disagree: {other.place(row, at)} is "
                f"'{other.text(at)[row]}', but {source.place(row, column)} is "
                f"'{source.text(column)[row]}'. Match the rows with id: {key}, or if they are in "
                "the same order, list these columns under 'ignore'."
            )
