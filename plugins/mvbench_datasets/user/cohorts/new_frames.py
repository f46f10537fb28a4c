"""Presenting DataFrames to the code that joins files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mvbench_datasets.user.formats.frames import FrameSource

JOINED_BY = "(index)"
"""The heading of the column that is added to frames whose rows must be matched."""


def is_frame(value: Any) -> bool:
    """Whether `value` is a DataFrame, or a Series, which stands for its one column."""
    return hasattr(value, "iloc")


class Frames:
    """Frames by name, and their ids: the first of `id_headings` that each has, or its index.

    They are `matched` by these ids if those differ or if they `must_match`. Each source then has
    them in the column `JOINED_BY`.
    """

    def __init__(
        self, frames: Mapping[str, Any], id_headings: Sequence[Any], must_match: bool = False
    ) -> None:
        import pandas as pd

        self.frames = {name: pd.DataFrame(frame) for name, frame in frames.items()}
        columns = {name: _id_column(each, id_headings) for name, each in self.frames.items()}
        indexes = [each.index for each in self.frames.values()]
        given = [each for each in columns.values() if each is not None]
        if given and _are_equal(given) and _are_equal(indexes):  # As when cut from one frame.
            self.ids = dict.fromkeys(frames, given[0])
        else:
            self.ids = {
                name: self.frames[name].index if column is None else column
                for name, column in columns.items()
            }
        self.matched = must_match or not _are_equal(list(self.ids.values()))

    def source(self, name: str, title: str, wanted: Sequence[str]) -> FrameSource:
        """A frame as a source. Columns that pandas numbered have no headings, unless `wanted`."""
        import pandas as pd

        frame = self.frames[name]
        is_numbered = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
        if self.matched:
            ids = pd.DataFrame({JOINED_BY: _texts(self.ids[name])}, index=frame.index)
            frame = pd.concat([frame, ids], axis=1)
        source = FrameSource(title, frame)
        if is_numbered and not (wanted and set(wanted) <= set(source.names)):
            source.is_positional = True
        if self.matched:
            source.claim(JOINED_BY, "id")
        return source

    def ids_of(self, texts: np.ndarray | None) -> np.ndarray:
        """The ids as the frames hold them, from those of the joined rows if they were matched."""
        first, *others = self.ids.values()
        if texts is None:
            return np.asarray(first.to_numpy())
        known = first.append(others)
        position: dict[str, int] = {}
        for at, text in enumerate(_texts(known)):
            position.setdefault(text, at)
        return np.asarray(known[[position[text] for text in texts.tolist()]].to_numpy())


def _id_column(frame: Any, headings: Sequence[Any]) -> Any:
    import pandas as pd

    found = [each for each in headings if list(frame.columns).count(each) == 1]
    return pd.Index(frame[found[0]]) if found else None


def _texts(ids: Any) -> list[str]:
    return [str(each).strip() for each in ids.tolist()]


def _are_equal(indexes: Sequence[Any]) -> bool:
    return all(indexes[0].equals(each) for each in indexes[1:])
