"""A pandas DataFrame in the place of a file."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mvbench.io import Table
from mvbench_datasets.user.formats.source import Numbers, Source


class FrameSource(Source):
    """The frame as its CSV would be read, but numbers become text only where text is asked for.

    Messages name a row by its entry in the index.
    """

    def __init__(self, name: str, frame: Any) -> None:
        names: list[str] = []
        self._numeric: dict[int, Any] = {}
        self._written: dict[int, tuple[Table, int]] = {}
        for heading, column in frame.items():
            if column.dtype.kind in "iuf":
                self._numeric[len(names)] = column
                names.append(str(heading))
                continue
            table = Table.from_frame(name, column.to_frame(heading))
            for at, each in enumerate(table.names or ()):
                self._written[len(names)] = (table, at)
                names.append(each)
        super().__init__(name, names, len(names), frame.index.to_numpy())

    def text(self, column: int) -> np.ndarray:
        if column in self._numeric:
            return Table.from_frame(self.name, self._numeric[column].to_frame()).text(0)
        table, at = self._written[column]
        return table.text(at)

    def numbers(self, column: int) -> Numbers:
        if column in self._numeric:
            values = self._numeric[column].to_numpy(float, na_value=np.nan)
            return values, np.zeros(len(self), dtype=bool)
        table, at = self._written[column]
        return table.numbers(at)

    def written(self) -> Iterable[int]:
        return self._written
