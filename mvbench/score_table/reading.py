"""Reading a table of scores: wide, transposed or long."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from mvbench.errors import InputError, suggest
from mvbench.io.tables.numbers import is_number
from mvbench.io.tables.reading import read_table
from mvbench.io.tables.table import folded
from mvbench.score_table import words
from mvbench.score_table.columns import Columns
from mvbench.score_table.screening import Role, Screen, is_small, split_measure

Entries = list[tuple[str, str, float]]
"""Each score with its data set and learner, as (data set, learner, score). A gap is NaN."""


@dataclass(frozen=True)
class ScoreTable:
    """`scores` goes data set -> learner -> score. `metric` is "" if the file does not name it."""

    scores: dict[str, dict[str, float]]
    metric: str
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Choices:
    """The options of `mvbench compare` that say how to read the table."""

    metric: str | None = None
    datasets: Sequence[str] = ()
    learners: Sequence[str] = ()
    keep: Sequence[str] = ()
    ignore: Sequence[str] = ()
    sheet: str | None = None


def read_scores(path: Path, choices: Choices) -> ScoreTable:
    """Read a row per data set, per learner or per score. Repeated scores are averaged.

    The notes name all that was left out. An ambiguous table raises an InputError.
    """
    table = read_table(path, sheet=choices.sheet, header=True)
    reader = _Reader(Columns(table), choices)
    wide = not (reader.datasets and reader.learners)
    entries = reader.read_wide() if wide else reader.read_long()
    screen = reader.screen

    found: dict[tuple[str, str], list[float]] = defaultdict(list)
    for dataset, learner, score in entries:
        found[dataset, learner].append(score)
    repeats = {key: [s for s in each if not math.isnan(s)] for key, each in found.items()}
    counts = [len(each) for each in repeats.values() if each]
    if max(counts, default=0) > 1:
        span = f"{min(counts)} to {max(counts)}" if min(counts) < max(counts) else counts[0]
        screen.remarks.append(f"A learner's {span} scores on one data set were averaged.")
    means = {key: fmean(each) for key, each in repeats.items() if each}
    datasets = list(dict.fromkeys(dataset for dataset, _ in found))
    learners = list(dict.fromkeys(learner for _, learner in found))

    def line(keys: list[tuple[str, str]]) -> np.ndarray:
        return np.array([means.get(key, math.nan) for key in keys])

    columns = {name: line([(d, name) for d in datasets]) for name in learners}
    learners = screen.by_values(columns, "learner", wide=wide)
    if learners:
        rows = {d: line([(d, name) for name in learners]) for d in datasets}
        datasets = screen.by_values(rows, "data set", wide=wide)
    scores = {d: {n: means[d, n] for n in learners if (d, n) in means} for d in datasets}
    return ScoreTable(scores, reader.metric, (*table.notes, *reader.columns.notes, *screen.notes))


class _Reader:
    """Gives each column its role. `rows` are those in use, and `free` the columns without one."""

    def __init__(self, columns: Columns, choices: Choices) -> None:
        self.columns, self.choices, self.metric = columns, choices, choices.metric or ""
        self.table = table = columns.table
        self.screen = Screen(table.source, choices.keep, choices.ignore)
        self.rows = list(range(len(table)))
        self.datasets = list(map(columns.find, choices.datasets))
        self.learners = list(map(columns.find, choices.learners))
        self.metric_column = next(filter(columns.is_textual, table.find("metric", "measure")), None)
        ignored = columns.find_all(choices.ignore)
        taken = {*ignored, *self.datasets, *self.learners}
        self.free = [at for at in range(table.width) if at not in taken]
        self._leave_columns(ignored, "by --ignore")
        self._apply_filters()
        self.datasets = self.datasets or self._take(columns.headed(words.DATASET, self.free))
        self.learners = self.learners or self._take(columns.headed(words.LEARNER, self.free))

    def _take(self, candidates: Sequence[int]) -> list[int]:
        chosen = self.columns.best_for_names(candidates)
        self.free = [at for at in self.free if at not in chosen]
        return chosen

    def _apply_filters(self) -> None:
        """Check that `keep` and `ignore` name something, and apply each COLUMN=VALUE."""
        known = {*self.columns.headings, *self.table.cells[self.columns.is_text].tolist()}
        every = set(map(folded, known | set(self.table.cells.flat)))
        for name in (*self.choices.keep, *self.choices.ignore):
            heading, is_filter, value = name.partition("=")
            if folded(name) in every or self.columns.find_all([name]):
                continue
            if not (is_filter and name in self.choices.keep):
                raise InputError(f"{self.table.source} has no '{name}'. {suggest(name, known)}")
            self._keep_rows(self.columns.find(heading), value)

    def _keep_rows(self, column: int, wanted: str | None) -> str:
        """Keep the rows with this value, which may go unsaid if it is the only one."""
        texts, heading = self.columns.texts(column), self.columns.headings[column]
        levels = {folded(texts[row]): texts[row] for row in self.rows}
        value = self._pick(wanted, list(levels.values()), heading)
        self.rows = [row for row in self.rows if folded(texts[row]) == folded(value)]
        self.free = [at for at in self.free if at != column]
        if len(levels) > 1:
            self.screen.remarks.append(f"Only the rows whose {heading} is {value} were read.")
        return value

    def _pick(self, wanted: str | None, offered: list[str], what: str = "metric") -> str:
        source = self.table.source
        if not offered:
            raise InputError(f"{source} has no column of scores.")
        if wanted is None and len(offered) > 1:
            raise InputError(f"{source} has {', '.join(offered)}. Pick one with --metric.")
        for name in offered:
            if wanted is None or folded(name) == folded(wanted):
                return name
        raise InputError(f"{source} has no {what} '{wanted}'. {suggest(wanted, offered)}")

    def _check_sizes(self, datasets: Sequence[str]) -> None:
        for at in set(self.table.find("train size")) & set(self.free):
            texts = self.columns.texts(at)
            pairs = {(d, texts[r]) for d, r in zip(datasets, self.rows, strict=True) if texts[r]}
            if len(pairs) > len(set(datasets)):
                raise self.columns.mixing_error(at, self.rows, "training sizes")

    def _leave_columns(self, unused: Sequence[int], why: str) -> None:
        self.screen.leave_out((self.columns.headings[at] or f"column {at}" for at in unused), why)

    def read_long(self) -> Entries:
        columns, screen, wanted = self.columns, self.screen, self.choices.metric
        if self.metric_column is not None:
            self.metric, wanted = self._keep_rows(self.metric_column, wanted), None
        numeric = [
            at
            for at in self.free
            if columns.headings[at]
            and not columns.is_textual(at)
            and np.isfinite(columns.values[:, at]).any()
        ]
        if wanted is None:
            patterns = (words.COUNT, words.DESCRIPTOR, words.SPREAD)
            aside = {at for each in patterns for at in columns.headed(each, numeric)}
            likely = [at for at in numeric if at not in {*aside, *self.table.find("fit seconds")}]
            usual = columns.headed(words.SCORE, self.free)
            numeric = usual if len(usual) == 1 else likely
        heading = self._pick(wanted, [columns.headings[at] for at in numeric])
        if self.metric_column is None:
            self.metric = heading
        at = columns.find(heading)
        self.free.remove(at)

        datasets, learners = (columns.names(c, self.rows) for c in (self.datasets, self.learners))
        kept_datasets = set(screen.by_name(dict.fromkeys(datasets), "data set"))
        kept_learners = set(screen.by_name(dict.fromkeys(learners), "learner"))
        named = zip(self.rows, datasets, learners, strict=True)
        keys = {row: (d, n) for row, d, n in named if d in kept_datasets and n in kept_learners}
        self._check_sizes(datasets)
        columns.check_conditions(keys, self.free, ())
        self._leave_columns(self.free, "as further columns")
        return [(*key, columns.score(row, at)) for row, key in keys.items()]

    def read_wide(self) -> Entries:
        columns = self.columns
        row_role: Role = "learner" if self.learners else "data set"
        name_of = dict(zip(self.rows, self._row_names(row_role), strict=True))
        if (at := self.metric_column) is not None:
            # Each data set may have a metric of its own, and then there is nothing to pick.
            own = len(set(name_of.values())) == len(self.rows)
            if self.metric or not own or len(set(columns.table.cells[self.rows, at])) == 1:
                self.metric = self._keep_rows(at, self.choices.metric)
        names = [name_of[row] for row in self.rows]
        self._check_sizes(names)
        lines = zip(names, columns.values[np.ix_(self.rows, self.free)], strict=True)
        kept = self._admitted(dict(lines), row_role)
        keys = {row: name for row, name in zip(self.rows, names, strict=True) if name in kept}
        scores = self._score_columns(list(keys), "data set" if self.learners else "learner")
        columns.check_conditions(keys, self._unsettled(), scores)

        shared = {split_measure(columns.headings[at])[1] for at in scores}
        if len(shared) == 1 and shared != {"loss"}:  # "Hinge loss" and "focal loss" are learners.
            self.metric = self.metric or shared.pop()
        entries = [
            (name, columns.headings[at], columns.score(row, at))
            for row, name in keys.items()
            for at in scores
        ]
        return [(b, a, score) for a, b, score in entries] if self.learners else entries

    def _unsettled(self) -> list[int]:
        """The free columns, less those that --keep names and that of the metric."""
        settled = [*self.table.find(*self.choices.keep), self.metric_column]
        return [at for at in self.free if at not in settled]

    def _admitted(self, lines: dict[str, np.ndarray], role: Role) -> set[str]:
        return set(self.screen.of_one_metric(self.screen.by_name(lines, role), self.choices.metric))

    def _score_columns(self, rows: list[int], role: Role) -> list[int]:
        columns, headings = self.columns, self.columns.headings
        values = columns.values[rows]
        is_text = columns.is_text[rows].any(axis=0) & np.isnan(values).all(axis=0)
        self._leave_columns([at for at in self.free if is_text[at]], "as text")
        numeric = [at for at in self.free if not is_text[at]]
        kept = self._admitted({headings[at]: values[:, at] for at in numeric if headings[at]}, role)
        scores = [at for at in numeric if headings[at] in kept]
        for at in scores:
            if len(self.table.find(headings[at])) > 1:
                raise InputError(
                    f"{self.table.source}: two columns are headed '{headings[at]}'. Give each a "
                    "name of its own, in one row of headings."
                )
        unnamed = [at for at in numeric if not headings[at]]
        for at in unnamed:
            is_index = at == 0 and columns.can_name(at)
            if not is_index and not is_small(values[:, at], values[:, scores]):
                raise InputError(
                    f"{self.table.source}: {self.table.title(at)} has scores but no heading. Give "
                    f"it one, in one row of headings, or use --ignore {at}."
                )
        self._leave_columns(unnamed, "for having no heading")
        return scores

    def _row_names(self, role: Role) -> list[str]:
        columns, named = self.columns, self.datasets or self.learners
        if not named and _lacks_header(columns.headings):
            raise InputError(
                f"{self.table.source}: the first row looks like scores. Add a row of headings; or, "
                "if it is one, name the column of data sets with --datasets."
            )
        named = named or self._take([at for at in self._unsettled() if columns.is_textual(at)])
        named = named or self._take(columns.headed(words.IDENTIFIER, self._unsettled()))
        if named:
            if not (self.choices.datasets or self.choices.learners):
                other = "--datasets" if role == "learner" else "--learners"
                self.screen.remarks.append(
                    f"The rows were taken for {role}s. If the table is transposed, use {other} "
                    f"{columns.argument(named[0])}."
                )
            return columns.names(named, self.rows)
        may_name = 0 in self._unsettled() and columns.can_name(0)
        if may_name and (np.diff(columns.values[:, 0]) > 0).all():
            first = columns.argument(0)
            raise InputError(
                f"{self.table.source}, {self.table.title(0)}: use --datasets {first} if it numbers "
                f"the data sets, and --keep {first} if it is a learner."
            )
        self.screen.remarks.append("No column names the data sets, so each row was taken for one.")
        return [f"row {self.table.lines[row]}" for row in self.rows]


def _lacks_header(headings: Sequence[str]) -> bool:
    return bool(headings[0]) and all(is_number(h) and not h.isdecimal() for h in headings[1:])
