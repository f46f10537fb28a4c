"""The columns of a table of scores: those with names, those with numbers, and conditions."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mvbench.errors import InputError, suggest
from mvbench.io.tables.table import Table, folded
from mvbench.score_table import words
from mvbench.score_table.words import plain

_MARKS = re.compile(r"\\(textbf|mathbf|underline|bf)\b|\\(?=%)|[*†‡•◦${}]")
_SPREAD = re.compile(r"(±|\+/?-|\\pm).*|(?<=[\d%])\s*[(\[].*[)\]]$")


class Columns:
    """A table with its cells as numbers, less their spreads and marks of significance.

    `values` is NaN for a gap and wherever `is_text`. `notes` say what was taken off.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.headings = table, table.names or ("",) * table.width
        cells = [_SPREAD.sub("", _MARKS.sub("", cell)).strip() for cell in table.cells.flat]
        cells = ["flag" if cell.lower() in ("true", "false") else cell for cell in cells]
        bare = replace(table, cells=np.array(cells, table.cells.dtype).reshape(table.cells.shape))
        values, is_text = zip(*map(bare.numbers, range(table.width)), strict=True)
        self.values, self.is_text = np.column_stack(values), np.column_stack(is_text)
        trimmed = table.cells[np.isfinite(self.values) & (bare.cells != table.cells)].tolist()
        self.notes = [f"Spreads and marks, as in '{trimmed[0]}', were left out."] if trimmed else []

    def find(self, name: str) -> int:
        """The column with this heading, or at this position."""
        if found := self.table.find(name):
            return found[0]
        if name.isdecimal() and int(name) < self.table.width:
            return int(name)
        known = filter(None, self.headings)
        raise InputError(f"{self.table.source} has no column '{name}'. {suggest(name, known)}")

    def find_all(self, names: Sequence[str]) -> list[int]:
        """The columns with these headings, or at these positions if they have no heading."""
        unnamed = [at for at in self.table.find("") if str(at) in names]
        return self.table.find(*names) + unnamed

    def argument(self, column: int) -> str:
        """The column as it is written on the command line."""
        return shlex.quote(self.headings[column] or str(column))

    def headed(self, pattern: re.Pattern[str], among: Sequence[int]) -> list[int]:
        """The columns whose heading matches. Of `Method \\ Data`, only the first part counts."""
        corners = (re.split(r"[\\/]", self.headings[at])[0] for at in among)
        return [at for at, c in zip(among, corners, strict=True) if pattern.fullmatch(plain(c))]

    def is_textual(self, column: int) -> bool:
        return bool(self.is_text[:, column].sum() > np.isfinite(self.values[:, column]).sum())

    def can_name(self, column: int) -> bool:
        """Whether it holds words or whole numbers."""
        return self.is_textual(column) or not (self.values[:, column] % 1 > 0).any()

    def best_for_names(self, among: Sequence[int]) -> list[int]:
        """At most one column: that which tells the most rows apart, words before numbers."""
        able = [at for at in among if self.can_name(at)]
        able.sort(key=lambda at: (not self.is_textual(at), -len(set(self.texts(at)))))
        return able[:1]

    def texts(self, column: int) -> list[str]:
        return [" ".join(cell.split()) for cell in self.table.cells[:, column].tolist()]

    def names(self, columns: Sequence[int], rows: Sequence[int]) -> list[str]:
        """Each row's name, joined from these columns, in the spelling that comes first."""
        spelling: dict[str, str] = {}
        texts, names = [self.texts(at) for at in columns], []
        for row in rows:
            if not (name := " / ".join(filter(None, (each[row] for each in texts)))):
                name = next(filter(None, self.table.cells[row].tolist()))
                if not words.SUMMARY.fullmatch(plain(name)):  # Its label may span several columns.
                    raise InputError(
                        f"{self.table.place(row, columns[0])}: the name is missing. Write it in "
                        "every row, without merged cells."
                    )
            names.append(spelling.setdefault(folded(name), name))
        return names

    def score(self, row: int, column: int) -> float:
        if self.is_text[row, column] or np.isinf(self.values[row, column]):
            raise InputError(
                f"{self.table.place(row, column)}: '{self.table.cells[row, column]}' is not a "
                "score. Leave the cell empty if there is none, or name its row or column with "
                "--ignore."
            )
        return float(self.values[row, column])

    def check_conditions(
        self, keys: Mapping[int, Hashable], others: Sequence[int], scores: Collection[int]
    ) -> None:
        """Refuse to average rows that differ in one of the `others`, unless it is a fold or seed.

        `keys` has each row's data set or learner, or both.
        """
        texts = {at: list(map(folded, self.texts(at))) for at in others}
        repeats = [
            at
            for at in self.headed(words.REPEAT, others)
            if not all(words.PART.fullmatch(texts[at][row]) for row in keys)
        ]
        runs = {row: (key, *(texts[at][row] for at in repeats)) for row, key in keys.items()}
        for at in others:
            heading = plain(self.headings[at])
            harmless = (words.MEASURE, words.SPREAD, words.SCORE, re.compile(r"|unnamed \d+|n"))
            if at in repeats or any(pattern.fullmatch(heading) for pattern in harmless):
                continue
            levels = list(dict.fromkeys(texts[at][row] for row in keys))
            seen = _level_counts(keys, texts[at])
            # What a fit found, such as its best parameters, does not take every level everywhere.
            is_crossed = len(seen) > 1 and min(seen) == len(levels) > 1
            is_factor = at not in scores and (self.can_name(at) or 2 * len(levels) <= len(keys))
            if is_crossed or (is_factor and max(_level_counts(runs, texts[at]), default=0) > 1):
                raise self.mixing_error(at, list(keys), "conditions")

    def mixing_error(self, column: int, rows: Sequence[int], what: str) -> InputError:
        texts = self.texts(column)
        levels = list(dict.fromkeys(filter(None, (texts[row] for row in rows))))
        shown = ", ".join(levels[:6]) + (", ..." if len(levels) > 6 else "")
        return InputError(
            f"{self.table.source}, {self.table.title(column)}: scores of several {what} ({shown}) "
            f"would be mixed. Pick one with --keep "
            f"{shlex.quote(f'{self.headings[column]}={levels[0]}')}, or average them with --ignore "
            f"{self.argument(column)}. If it holds names, give --learners or --datasets each "
            "column that does."
        )


def _level_counts(keys: Mapping[int, Hashable], texts: Sequence[str]) -> list[int]:
    """How many distinct texts the rows of each key have."""
    seen: dict[Hashable, set[str]] = defaultdict(set)
    for row, key in keys.items():
        seen[key].add(texts[row])
    return list(map(len, seen.values()))
