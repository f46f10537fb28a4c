"""How numbers and lists are written, in every format."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from mvbench.records import MetricRecord

MISSING = "-"


@dataclass(frozen=True)
class Unit:
    """How a metric's values are written: times `factor`, to some decimal `places`.

    `sign` follows a score, and `differences` names the unit of a difference.
    """

    factor: float
    places: int
    sign: str = ""
    differences: str = ""

    def score(self, mean: float, std: float | None = None) -> str:
        """`mean ± std`, or the mean alone without a std."""
        return self.as_given(self.factor * mean, None if std is None else self.factor * std)

    def as_given(self, mean: float, std: float | None = None) -> str:
        """The same for figures that are already in this unit, as published ones are."""
        figures = [mean] if std is None or math.isnan(std) else [mean, std]
        return " ± ".join(f"{figure:.{self.places}f}" for figure in figures)

    def difference(self, value: float) -> str:
        """A difference of scores, with its sign."""
        return f"{self.factor * value:+.{self.places}f}" if value else self.score(0)

    def interval(self, low: float, high: float) -> str:
        """A confidence interval of a difference."""
        return MISSING if math.isnan(low) else f"{self.difference(low)} to {self.difference(high)}"

    def amount(self, value: float) -> str:
        """The size of a difference, rounded up, for a bound."""
        scale = 10**self.places
        size = self.as_given(math.ceil(self.factor * abs(value) * scale - 1e-9) / scale)
        return f"{size} points" if self.differences else size


PERCENT = Unit(100, 2, "%", "percentage points")
PLAIN = Unit(1, 4)


def unit_of(metric: MetricRecord) -> Unit:
    """The unit in which reports show a metric."""
    return PERCENT if metric.percent else PLAIN


def p_value(p: float) -> str:
    """A p-value to three places, and never as zero."""
    if math.isnan(p):
        return MISSING
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_equation(p: float) -> str:
    """`p = 0.012`, or `p < 0.001`."""
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def seconds(duration: float) -> str:
    """Seconds to about three figures, with no exponent."""
    if duration < 0.001:
        return "< 0.001"
    return f"{duration:,.{min(3, max(0, 2 - math.floor(math.log10(duration))))}f}"


def train_size(size: str) -> str:
    """A share of the rows as a percentage. Any other training size stays as it was given."""
    try:
        share = float(size)
    except ValueError:
        return size
    return f"{100 * share:g}%" if 0 < share < 1 else size


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 cell`, `2 cells`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], limit: int | None = None, rest: str = "others") -> str:
    """`a, b and c`, or the first `limit` names and a count of the others."""
    if limit is not None and len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit} {rest}"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def one_line(text: str) -> str:
    """The text without line breaks or control codes, which would break a table or a terminal."""
    if text.isprintable():
        return text.strip()
    visible = "".join(" " if unicodedata.category(c) == "Cc" else c for c in text)
    return " ".join(visible.split())


def level_value(level: str) -> float | str:
    """A sweep's level as a number, if it is written as one."""
    return float(level) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?", level) else level
