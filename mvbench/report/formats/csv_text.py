"""A data frame as CSV in which no text can be taken for a formula."""

import re
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")


def render(frame: pd.DataFrame) -> str:
    """The frame without its index."""
    safe = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map({text: _as_text(text) for text in frame[name].unique()})
    header = [_as_text(name) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _as_text(text: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from reading the text as a formula."""
    if not isinstance(text, str):
        return text
    # Before Python 3.13 a bare carriage return is written unquoted, and would start a new row.
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{lines}" if _FORMULA.match(text) else lines
