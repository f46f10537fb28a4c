"""The columns that say which rows have which views."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mvbench import InputError, ParameterError
from mvbench_datasets.user.formats.source import Source


def claim_indicators(
    present: Any, views: Mapping[str, Source], labels: Source | None
) -> dict[str, tuple[Source, int]]:
    """The file and the column that `present` names for each view. They are then no features."""
    files = [*([] if labels is None else [labels]), *views.values()]

    def holder(selector: Any, view: str | None) -> Source:
        among = [views[view], *files] if view and isinstance(selector, str) else files
        return next((each for each in among if each.has(selector)), among[0])

    if not isinstance(present, Mapping):
        selectors = present if isinstance(present, list | tuple) else [present]
        if len(selectors) != len(views):  # Ranges and patterns stand for several.
            places = [
                (holder(each, None), int(at))
                for each in selectors
                for at in holder(each, None).select(each, "present")[0]
            ]
            if len(places) != len(views):
                raise ParameterError(
                    "present",
                    f"present names {len(places)} columns for {len(views)} views. Give one for "
                    "each view, or write present: {VIEW: COLUMN} for some.",
                )
            return {
                view: (source, source.claim(at, "present"))
                for view, (source, at) in zip(views, places, strict=True)
            }
        present = dict(zip(views, selectors, strict=True))
    holders = {view: holder(selector, view) for view, selector in present.items()}
    return {view: (each, each.claim(present[view], "present")) for view, each in holders.items()}


def marked_absent(source: Source, column: int, order: np.ndarray) -> np.ndarray:
    """A mask of the rows of `order` in which the indicator is 0 or false."""
    values = source.numbers(column)[0]
    if (is_other := ~np.isin(values, (0, 1))).any():
        row = int(is_other.argmax())
        raise InputError(
            f"{source.place(row, column)}: 'present' takes 1 and 0, or true and false, not "
            f"'{source.text(column)[row]}'."
        )
    return np.asarray((order >= 0) & (values[order] == 0))
