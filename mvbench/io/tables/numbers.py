"""Numbers as they are spelt in tables: decimal commas, thousands marks and missing values."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

import numpy as np

Decimal = Literal[".", ","]

MISSING = frozenset(
    {"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "--", "."}
    # TCGA and cBioPortal write these.
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"}
)
_TRUTH = {"true": 1.0, "false": 0.0}
_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-"})
_GROUPING = {".": r"[, '\u2019]", ",": r"[. '\u2019]"}
_SPELLING = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[-+]?\d+)?"
    )
    for mark, grouping in _GROUPING.items()
}


def parse_number(text: str, decimal: Decimal) -> float | None:
    """The cell's number, NaN if it is a missing value, or None if it is something else."""
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).lower()
    if text in MISSING:
        return math.nan
    if _SPELLING[decimal].fullmatch(text):
        return float(re.sub(_GROUPING[decimal], "", text).replace(",", "."))
    if text.endswith("%") and _SPELLING[decimal].fullmatch(digits := text[:-1].rstrip()):
        return (parse_number(digits, decimal) or 0.0) / 100
    if text.lstrip("+-") in ("inf", "infinity") and text[1] not in "+-":
        return float(text)
    return _TRUTH.get(text)


def is_number(text: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    values = (parse_number(text, "."), parse_number(text, ","))
    return any(value is not None and not math.isnan(value) for value in values)


def decimal_mark(cells: Iterable[str]) -> Decimal | None:
    """The mark that most of these cells admit alone, or None if none tells. `1,234` does not."""
    votes = 0
    for text in cells:
        votes += (parse_number(text, ".") is None) - (parse_number(text, ",") is None)
    return "," if votes > 0 else "." if votes < 0 else None


def plain_numbers(cells: np.ndarray) -> np.ndarray | None:
    """The cells as floats, quickly, if every one is spelt as a program would spell it."""
    try:
        values = cells.astype(np.float64)
    except ValueError:
        return None
    return None if (np.strings.find(cells, "_") >= 0).any() else values  # Python reads 1_2 as 12.
