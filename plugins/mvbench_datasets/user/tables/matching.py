"""Matching the rows of several files, by an identifier or by position."""

from collections.abc import Sequence

import numpy as np

from mvbench import InputError
from mvbench_datasets.user.categories import Spelling, as_code, canonical, is_missing_id
from mvbench_datasets.user.formats.source import TRANSPOSED, Source
from mvbench_datasets.user.tables.roles import identifier_kind


class Identifiers:
    """The ids in a column, each of which must be there, and there once."""

    def __init__(self, source: Source, column: int, spelling: Spelling = canonical) -> None:
        self.source, self.column, self.spelling = source, column, spelling
        self.where = source.name
        self.texts: list[str] = source.text(column).tolist()
        self._exact: dict[str, int] = {}
        for row, text in enumerate(self.texts):
            if is_missing_id(text):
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
            for row, key in enumerate(map(self.spelling, self.texts)):
                self._loose[key] = -1 if key in self._loose else row
        for at in np.flatnonzero(rows < 0).tolist():
            rows[at] = self._loose.get(self.spelling(ids[at]), -1)
        return rows

    def add(self, other: "Identifiers") -> None:
        """Add the ids that only `other` has, after these."""
        new = np.setdiff1d(np.arange(len(other.texts)), self.order_in(other))
        for at in new:
            self._exact[other.texts[at]] = len(self.texts)
            self.texts.append(other.texts[at])
        self.where, self._loose = "the views' files", {}

    def order_in(self, other: "Identifiers") -> np.ndarray:
        """For each of these ids, its row in `other`, or -1."""
        rows = self.rows_of(other.texts)
        order = np.full(len(self.texts), -1)
        order[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
        for row, text in enumerate(self.texts):
            order[row] = other._exact.get(text, order[row])  # The same spelling comes first.
        return order

    def differences(self, other: "Identifiers", order: np.ndarray) -> list[str]:
        """A sentence on the ids that `other` lacks, if any, and one on those that only it has."""
        lacking = np.flatnonzero(order < 0)
        extra = np.setdiff1d(np.arange(len(other.texts)), order)
        return [
            f"{len(at):,} of the ids in {one.where} are not in {two.where} (first "
            f"'{one.texts[at[0]]}'{one._row(at[0])})."
            for at, one, two in ((lacking, self, other), (extra, other, self))
            if len(at)
        ]

    def _row(self, at: int) -> str:
        return f", in row {self.source.lines[at]}" if self.where == self.source.name else ""


def match_by_id(
    views: Sequence[Source], others: Sequence[Source], key: str | int, union: bool, notes: list[str]
) -> tuple[Identifiers, dict[Source, np.ndarray]]:
    """The data set's ids, and each file's row for each of them, which is -1 where it has none.

    The views must have the same ids, unless their `union` is asked for.
    """
    # Where ids may differ, 1.10 is more likely another id than another spelling of 1.1.
    spelling = as_code if union else canonical
    own = {each: Identifiers(each, _id_column(each, key), spelling) for each in (*views, *others)}
    ids = Identifiers(views[0], own[views[0]].column, spelling)
    if union:
        for source in views[1:]:
            ids.add(own[source])
    orders = {source: ids.order_in(each) for source, each in own.items()}
    for source, order in orders.items():
        problems = ids.differences(own[source], order)
        if source in others:
            notes += problems
        elif problems and not union:
            raise InputError(
                f"{' '.join(problems)} Correct the ids, or remove those rows. If some rows lack a "
                f"view, set {source.syntax.setting('missing_views', True)}."
            )
    for source in (*others, *views):
        rest = [order for each, order in orders.items() if each is not source]
        if rest and not any(((orders[source] >= 0) & (order >= 0)).any() for order in rest):
            raise InputError(
                f"none of the ids in {source.name} (first '{own[source].texts[0]}') is in another "
                "file. Spell them alike in all files."
            )
    return ids, orders


def _id_column(source: Source, key: str | int) -> int:
    """The column that `key` names. A file that lacks it may start with unheaded row names."""
    unheaded = not source.heading(0) or source.name.endswith(TRANSPOSED)
    # Only words are taken: numbers there may be a program's own index.
    if not source.has(key) and unheaded and source.numbers(0)[1].all():
        key = 0
    return source.claim(key, "id")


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
    by_id = "id: COLUMN"
    if found:
        source, column = found[0]
        by_id = source.syntax.setting("id", source.key(column))
    if len(set(map(len, sources))) > 1:
        sizes = ", ".join(f"{each.name} has {len(each):,}" for each in sources)
        raise InputError(
            f"the files differ in their number of rows: {sizes}. Give each a row for every "
            f"example, match rows with {by_id}, or set 'header' or 'orientation'."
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
                f"'{source.text(column)[row]}'. Match the rows with {by_id}, or if they are in "
                "the same order, list these columns under 'ignore'."
            )
