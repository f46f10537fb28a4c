"""Telling from its heading and values whether a column is the label, a copy or an identifier."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from mvbench import InputError
from mvbench.io import first_few
from mvbench_datasets.user.categories import FEWEST_ROWS, Categories
from mvbench_datasets.user.formats.frames import FrameSource
from mvbench_datasets.user.formats.source import Source
from mvbench_datasets.user.formats.wide import WideSource
from mvbench_datasets.user.keys import as_yaml

_LABEL = re.compile(r"(class|true|target)? ?(labels?|class(es)?|targets?)|gt|gnd|(ground ?)?truth")
_LIKELY_LABEL = re.compile(r"y|category|species|outcome|diagnosis|class ?(name|id)")
_TARGET = re.compile(r"targets?|labels?|outcome|response|y")
_IDENTIFIER = re.compile(
    r"(.*[ .-])?(id|uuid|identifier)|id[ .-].*|unnamed: \d+(\.\d+)?|row[ .]?names?"
    r"|(sample|subject|patient|row|record|user|doc|image|case|item)id"
)
_INDEX = re.compile(r"index level \d+|null dask index")
_LIKELY_IDENTIFIER = re.compile(
    r"|#|\.\.\.1|index|idx|level 0|key|n[or]\.?|(file ?)?name|file|path|url"
    r"|(row|sample|subject|patient|record|case|serial|instance)( ?(name|code|number|n[or]\.?))?"
)
_SUBJECT = re.compile(
    r"(.*[.:])?(subject|patient|participant|donor|speaker)( ?(id|name|code|number|n[or]\.?))?"
)
_CAMEL_CASE_ID = re.compile("[a-z]I[Dd]$")
_BY_HEADING = "an identifier, by its heading"
_SAMPLE_ROWS = 500


def find_label(source: Source) -> tuple[int, str]:
    """The label's column, and the reason to think so."""
    if source.label is not None and not source.names:
        return source.label, "the format keeps it there"
    if source.label is not None and not (source.label in source.taken or _headed(source, _LABEL)):
        return source.label, "it is the last attribute"
    fitting, reason = headed_as_labels(source), "its heading says so"
    if not fitting:
        free = [at for at in source.free() if not identifier_kind(source, at)]
        if len(free) == 1 and source.width <= 3:
            return free[0], "no other column can be"
        share = max(10, len(source) ** 0.5) / len(source)
        fitting = [at for at in free if _could_be_classes(source, at, min(0.5, share))]
        reason = "no other column can be"
        last = source.width - 1
        if not source.names and last in free and _could_be_classes(source, last, 0.5):
            few = len(set(source.text(last).tolist())) <= 0.25 * len(source)
            if _is_like_the_rest(source, last, free):
                raise InputError(
                    f"{source.name} has no header, and its last column looks like the others. If "
                    f"it is the label, set label: {last}. If not, give a file as 'labels'."
                )
            if last in fitting or not fitting or few:
                reason = "it is the last, and there is no header"
                if 0 in fitting[:last]:
                    reason += ". The first could be too: for that, set label: 0"
                return last, reason
    if fitting:
        codes = Categories.of(source.text(fitting[0])).codes
        if all(recodes(source.text(at), codes) for at in fitting[1:]):
            return fitting[0], reason
    if not fitting and (empty := [at for at in source.free() if _is_empty(source, at)]):
        raise InputError(
            f"{source.name}: no column looks like a label, and {source.title(empty[-1])} is empty. "
            "Fill in the labels, name their column with 'label', or give their file as 'labels'."
        )
    listed = fitting or list(range(min(source.width, 31)))  # One more than is shown.
    shown = first_few((repr(source.key(at)) for at in listed), 30)
    problem = (
        "several columns could be the label:" if fitting else "no column looks like a label among"
    )
    raise InputError(
        f"{source.name}: {problem} {shown}. Name it, as in "
        f"label: {as_yaml(source.key(listed[-1]))}, or give its file as "
        "'labels'."
    )


def headed_as_labels(source: Source) -> list[int]:
    """The unclaimed columns with a label's heading. A doubtful one, such as `y`, needs classes."""
    likely = _headed(source, _LIKELY_LABEL)
    fitting = _headed(source, _LABEL) or [at for at in likely if _could_be_classes(source, at, 0.5)]
    # An empty one is then refused, where otherwise some feature might be taken for the label.
    return fitting or [at for at in likely if _is_empty(source, at)][:1]


def find_target(source: Source) -> tuple[int, str]:
    """A continuous target's column, and the reason to think so. Its values cannot tell it."""
    if source.label is not None and not source.names:
        return source.label, "the format keeps it there"
    if len(headed := _headed(source, _TARGET)) == 1:
        return headed[0], "its heading says so"
    free = [at for at in range(source.width) if at not in source.taken]
    if source.width <= 3:
        free = [at for at in free if not identifier_kind(source, at)] or free
    if len(free) == 1:
        return free[0], "no other column can be"
    listed = headed or free or [0]
    raise InputError(
        f"{source.name}: the target could be any of "
        f"{first_few((repr(source.key(at)) for at in listed), 30)}. Name it, as in "
        f"label: {as_yaml(source.key(listed[-1]))}, or give its file as 'labels'."
    )


def _is_empty(source: Source, column: int) -> bool:
    return not source.categories(column).present.any()


def _is_like_the_rest(source: Source, column: int, free: list[int]) -> bool:
    """Whether most columns have much the same values as this one, and it is not sorted."""
    cells = source.text(column)
    own = set(cells.tolist())
    if (cells[1:] != cells[:-1]).sum() < len(own):
        return False
    others = [set(source.text(at).tolist()) for at in free if at != column]
    return 2 * sum(len(own & other) > 0.7 * len(own | other) for other in others) > len(others)


def _could_be_classes(source: Source, column: int, share: float) -> bool:
    """Whether the column could hold classes. Whole numbers may be distinct in `share` of rows."""
    values, is_text = source.numbers(column)
    if not _is_whole(values):
        return False
    count = len(source.categories(column).values)
    return 2 <= count <= max(2, len(source) * (0.5 if is_text.any() else share))


def _is_whole(values: np.ndarray) -> bool:
    return bool((np.isnan(values) | (values == np.round(values))).all())


def identifier_kind(source: Source, column: int) -> str:
    """What kind of identifier the column is, or "" if it is none."""
    values, is_text = source.numbers(column)
    heading, rows = source.heading(column), len(source)
    is_unheaded = bool(source.names) and not heading and column == 0
    # After pandas.concat an index repeats, and after a filter it has gaps.
    if _INDEX.fullmatch(heading) or (is_unheaded and not is_text.any()):
        return "an index"
    if not _is_whole(values):
        return ""
    if source.names and (
        _IDENTIFIER.fullmatch(heading) or _CAMEL_CASE_ID.search(source.names[column])
    ):
        return "an index" if heading.startswith("unnamed") else _BY_HEADING
    cells = source.text(column)
    if any(len(set(part.tolist())) < len(part) for part in (cells[:_SAMPLE_ROWS], cells)):
        return ""
    if rows >= FEWEST_ROWS and np.ptp(values) == rows - 1:
        return "a running number"
    if source.names and _LIKELY_IDENTIFIER.fullmatch(heading):
        return _BY_HEADING
    if column != 0 or not source.may_start_with_ids:
        return ""
    if rows >= FEWEST_ROWS and is_text.all():
        return "an identifier: each row has its own"
    if rows >= 3 * FEWEST_ROWS and (np.diff(values) > 0).all():
        return "a running number"
    if rows >= 10 * FEWEST_ROWS and not source.names and values.min() >= 1000:
        return "an identifier: each row has its own"
    return ""


def subject_columns(source: Source, among: Iterable[int]) -> list[int]:
    """The ID columns, by their headings: first those of persons, such as `patient`."""
    persons, others = [], []
    for at in among:
        if _SUBJECT.fullmatch(source.heading(at)):
            if _is_whole(source.numbers(at)[0]):
                persons.append(at)
        elif source.heading(at) and identifier_kind(source, at) == _BY_HEADING:
            others.append(at)
    return persons + others


def examine_wide_table(source: Source, codes: np.ndarray) -> None:
    """Pick out the columns of a wide table or a frame that may be ids or copies of the label."""
    if not isinstance(source, WideSource | FrameSource):
        return
    values = source.values
    spread = np.fmax.reduce(values) - np.fmin.reduce(values)
    follows_label = spread > 0
    for code in np.unique(codes[codes >= 0]):
        first, *others = np.flatnonzero(codes == code)
        for row in others:
            follows_label &= ~((values[row] < values[first]) | (values[row] > values[first]))
    source.examined.update(np.flatnonzero(follows_label | (spread == len(source) - 1)).tolist())
    source.examined.update(_headed(source, _IDENTIFIER), _headed(source, _SUBJECT))


def headed_as_identifiers(source: Source) -> list[int]:
    """The columns whose headings could be those of an identifier or an index."""
    found = [at for at, name in enumerate(source.names) if _CAMEL_CASE_ID.search(name)]
    for pattern in (_IDENTIFIER, _INDEX, _LIKELY_IDENTIFIER, _SUBJECT):
        found += _headed(source, pattern)
    return found


def _headed(source: Source, pattern: re.Pattern[str]) -> list[int]:
    """The unclaimed columns with such a heading."""
    found = itertools.compress(itertools.count(), map(pattern.fullmatch, source.headings))
    return [at for at in found if at not in source.taken]


def copies_of_label(source: Source, codes: np.ndarray) -> list[int]:
    """The columns that recode the label, alone or as its one-hot encoding."""
    classes = int(codes.max()) + 1
    rows = np.flatnonzero(codes >= 0)
    if classes < 2 or len(rows) < max(FEWEST_ROWS, 2 * classes):
        return []
    copies, indicators = [], {}
    for at in source.free():
        cells = source.text(at)
        if len(set(cells[rows[:_SAMPLE_ROWS]].tolist())) > 4 * classes:
            continue
        if recodes(cells, codes):
            copies.append(at)
            continue
        values = source.numbers(at)[0][rows]
        marked = codes[rows[values.argmax()]]
        if (values == (codes[rows] == marked)).all():
            indicators[at] = marked
    # One class may be left out of the encoding. A lone indicator may well be a real feature.
    return copies + (list(indicators) if len(set(indicators.values())) >= classes - 1 else [])


def recodes(cells: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the cells and the codes determine each other, wherever both are there."""
    for rows in (slice(None, None, 1 + len(codes) // _SAMPLE_ROWS), slice(None)):
        own, other = Categories.of(cells[rows]).codes, codes[rows]
        both = (own >= 0) & (other >= 0)
        pairs = len(np.unique(own[both] * (codes.max() + 1) + other[both]))
        if not pairs == len(np.unique(own[both])) == len(np.unique(other[both])):
            return False
    return bool(pairs > 1 and 2 * both.sum() > (codes >= 0).sum())
