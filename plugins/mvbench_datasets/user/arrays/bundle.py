"""`Bundle`: what the readers of tables and of arrays both give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mvbench import Views


@dataclass(frozen=True, eq=False)
class Bundle:
    """What a file holds, for all of its rows.

    Attributes
    ----------
    labeled : the mask of the rows that have a label. Elsewhere `labels` means nothing.
    has_labels : false for data without labels, whose rows are all `labeled` as one class.
    notes : sentences that say what was found, transposed and left out.
    reading : the parameters that give this reading explicitly.
    part, ungrouped, gaps : as in `Dataset`.
    categories : for each view, by position, the categories that a coded column's numbers stand for.
    unused : in a file of arrays, the vectors with a value for each row that no key names.
    dropped : in a file of arrays, the view and position of each column that is no feature.
    """

    views: Views
    labels: np.ndarray
    labeled: np.ndarray
    has_labels: bool = True
    ids: np.ndarray | None = None
    groups: np.ndarray | None = None
    folds: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)
    part: str = ""
    ungrouped: str = ""
    gaps: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, Mapping[int, np.ndarray]] = field(default_factory=dict)
    unused: tuple[str, ...] = ()
    dropped: tuple[tuple[str, int], ...] = ()
