"""Telling a table's learners and data sets from its summaries, spreads and descriptions."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Literal

import numpy as np

from mvbench.errors import InputError, suggest
from mvbench.io.tables.table import folded
from mvbench.score_table import words
from mvbench.score_table.words import plain

Role = Literal["learner", "data set"]

_STATISTICS = (np.nanmean, np.nanmedian, np.nansum, np.nanmax, np.nanmin)


class Screen:
    """Leaves out what is surely no learner or data set, and asks about what is in doubt.

    `left_out` has the names under each reason. The user's `keep` and `ignore` overrule all rules.
    """

    def __init__(self, source: str, keep: Collection[str], ignore: Collection[str]) -> None:
        self.source = source
        self.keep, self.ignore = set(map(folded, keep)), set(map(folded, ignore))
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self.remarks: list[str] = []

    @property
    def notes(self) -> list[str]:
        lists = {why: ", ".join(map(repr, dict.fromkeys(n))) for why, n in self.left_out.items()}
        return [*self.remarks, *(f"Left out {why}: {names}." for why, names in lists.items())]

    def by_name(self, lines: Mapping[str, np.ndarray | None], role: Role) -> list[str]:
        """The names that can be those of a learner or a data set. A wide table gives its cells."""
        kept = []
        for name, cells in lines.items():
            if why := self._objection(name, role, cells):
                self.leave_out([name], why)
            else:
                kept.append(name)
        return kept

    def _objection(self, name: str, role: Role, cells: np.ndarray | None) -> str | None:
        text = plain(name)
        if folded(name) in self.keep:
            return None
        if folded(name) in self.ignore:
            return "by --ignore"
        if cells is not None and (words.MEASURE.fullmatch(text) or _is_bare_spread(text)):
            return f"as a measure, not a {role}"
        if words.SUMMARY.fullmatch(text) and not (role == "learner" and _is_fusion(name)):
            return "as a summary"
        is_count = text != "" and words.COUNT.fullmatch(text) is not None
        if cells is not None and (is_count or words.DESCRIPTOR.fullmatch(text)):
            if is_count and (cells % 1 > 0).any():
                raise self._doubt([name], role, "is named like a count, but has fractions")
            return f"as a description, not a {role}"
        if role == "data set" and words.HINT_OF_SUMMARY.fullmatch(text):
            raise self._doubt([name], role, "is named like a summary")
        return None

    def leave_out(self, names: Iterable[str], why: str) -> None:
        for name in names:
            self.left_out[why].append(name)

    def of_one_metric(self, names: list[str], metric: str | None) -> list[str]:
        """Of names such as `svm acc` and `svm f1`, those of `metric`, or else the bare ones."""
        parts = {name: split_measure(name) for name in names if folded(name) not in self.keep}
        by_stem: dict[str, set[str]] = defaultdict(set)
        for stem, measure in parts.values():
            by_stem[stem].add(measure)
        measures = sorted({each for group in by_stem.values() if len(group) > 1 for each in group})
        wanted = plain(metric or "")
        if not measures:
            return names
        if wanted not in measures and "" not in measures:
            hint = suggest(metric, measures) if metric else "Pick one with --metric."
            raise InputError(f"{self.source} has the metrics {', '.join(measures)}. {hint}")
        others = set(measures) - {wanted if wanted in measures else ""}
        unwanted = [name for name, (_, measure) in parts.items() if measure in others]
        self.leave_out(unwanted, "as another metric")
        return [name for name in names if name not in unwanted]

    def by_values(self, lines: dict[str, np.ndarray], role: Role, *, wide: bool) -> list[str]:
        """The names whose scores, which may have gaps, are those of a learner or a data set."""
        empty = [name for name, line in lines.items() if not np.isfinite(line).any()]
        self.leave_out(empty, "for having no score")
        lines = {name: line for name, line in lines.items() if name not in empty}
        undecided = [name for name in lines if folded(name) not in self.keep]
        spreads = [name for name in undecided if wide and words.SPREAD.fullmatch(plain(name))]
        fusions = [name for name in undecided if _is_fusion(name)]
        usual = {name: line for name, line in lines.items() if name not in spreads + fusions}
        if not usual:
            return list(lines)
        block = np.array(list(usual.values()))
        for name in spreads:
            if not is_small(lines[name], block):
                raise self._doubt([name], role, "is named like a spread, but is large for one")
            self.leave_out([name], "as a spread")
            del lines[name]
        for name in fusions:
            if any(_is_summary(lines[name], block, each) for each in _STATISTICS):
                self.leave_out([name], "as a summary")
                del lines[name]
            else:
                self.remarks.append(
                    f"'{name}' is not computed from the other scores, so it was taken for a "
                    f"{role}. If it is none, use --ignore {shlex.quote(name)}."
                )
        last = list(usual)[-1]
        if last in undecided and len(block) > 3 and _is_summary(block[-1], block[:-1], np.nanmean):
            raise self._doubt([last], role, "equals the mean of the others")
        if wide and (odd := [name for name in _off_scale(usual, role) if name in undecided]):
            raise self._doubt(odd, role, "holds numbers unlike the other scores")
        return list(lines)

    def _doubt(self, names: Sequence[str], role: Role, why: str) -> InputError:
        name = shlex.quote(names[0])
        likewise = f" The same goes for {', '.join(map(repr, names[1:]))}." if names[1:] else ""
        return InputError(
            f"{self.source}: '{names[0]}' {why}. Use --keep {name} if it is a {role}, and "
            f"--ignore {name} if not.{likewise}"
        )


def split_measure(name: str) -> tuple[str, str]:
    """`SVM test error` as `svm` and `test error`."""
    stem: list[str] = []
    measure: list[str] = []
    for word in plain(name).split():
        (measure if words.MEASURE_WORD.fullmatch(word) else stem).append(word)
    return " ".join(stem), " ".join(measure)


def is_small(line: np.ndarray, scores: np.ndarray) -> bool:
    """Whether the numbers are small enough to be spreads of the scores. True without any."""
    line, scores = (np.abs(each[np.isfinite(each)]) for each in (line, scores))
    return not (line.size and scores.size) or bool(2 * np.median(line) < np.median(scores))


def _is_fusion(name: str) -> bool:
    return bool(words.FUSION.fullmatch(plain(name)))


def _is_bare_spread(text: str) -> bool:
    return " " not in text.rstrip("0123456789 ") and bool(words.SPREAD.fullmatch(text))


def _is_summary(line: np.ndarray, others: np.ndarray, statistic: Callable[..., np.ndarray]) -> bool:
    """Whether `line` is this statistic of the `others`, as closely as its rounding allows."""
    known = np.isfinite(line) & np.isfinite(others).any(axis=0)
    if not known.any():
        return False
    line, others = line[known], others[:, known]
    numbers = np.append(line, others[np.isfinite(others)])
    digits = next((n for n in range(6) if np.allclose(line, line.round(n), 0, 1e-9)), 6)
    exact = next((n for n in range(6) if np.allclose(numbers, numbers.round(n), 0, 1e-9)), 6)
    # Half a last digit for the summary's own rounding, and half for that of the scores.
    slack = (10.0**-digits + 10.0**-exact) / 2
    gap = np.abs(line - statistic(others, axis=0)).max()
    width = np.max(np.nanmax(others, axis=0) - np.nanmin(others, axis=0))
    return bool(gap < 1e-9 < width or gap <= slack < width / 10)


def _off_scale(lines: dict[str, np.ndarray], role: Role) -> list[str]:
    """The lines that look like counts among fractions, row numbers, or scores in another unit."""
    lines = {name: line[np.isfinite(line)] for name, line in lines.items()}
    whole = [name for name, line in lines.items() if (line % 1 == 0).all()]
    fractions = np.concatenate([[], *(lines[name] for name in lines if name not in whole)])
    under_100 = sum(line.max() <= 100 for line in lines.values())
    odd = []
    for name in whole:
        line, middle = lines[name], np.median(lines[name])
        is_odd = middle > 100 and 2 * under_100 > len(lines)
        is_odd |= len(line) > 3 and line[0] in (0, 1) and (np.diff(line) == 1).all()
        if len(fractions) and not set(line) <= {0, 1, 100}:
            is_odd |= not fractions.min() / 2 <= middle <= 1.5 * fractions.max()
            is_odd |= role == "learner" and len(set(line)) > 3 and np.mean(fractions % 1 > 0) > 0.7
        if is_odd:
            odd.append(name)
    if odd or role == "data set":  # Data sets differ in scale by nature.
        return odd
    shares = [name for name, line in lines.items() if np.abs(line).max() <= 1]
    large = [name for name, line in lines.items() if np.median(line) > 5]
    return min(large, shares, key=len)
