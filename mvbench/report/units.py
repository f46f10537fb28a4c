"""How scores of any size are written: errors in a target's units, and an R² far below zero."""

import math
from dataclasses import asdict, dataclass

from mvbench import wording
from mvbench.analysis.settings import DatasetComparison
from mvbench.records import MetricRecord

_DIGITS = 4
_PLAIN_POWERS = range(-2, 4)
_TOO_LONG = 1e5


@dataclass(frozen=True)
class _AnySize(wording.Unit):
    """Figures share an `exponent`, so that they can be compared. A far larger one has its own."""

    exponent: int = 0

    def as_given(self, mean: float, std: float | None = None) -> str:
        figures = [mean] if std is None or math.isnan(std) else [mean, std]
        return " ± ".join(map(self._written, figures))

    def difference(self, value: float) -> str:
        return self._written(self.factor * value, "+") if value else self.score(0)

    def amount(self, value: float) -> str:
        if not self.exponent:
            return super().amount(value)
        step = 10.0 ** (self.exponent - self.places)
        return self.as_given(math.ceil(abs(value) / step - 1e-9) * step)

    def _written(self, figure: float, sign: str = "") -> str:
        shown = figure / 10.0**self.exponent
        if _TOO_LONG <= abs(shown) < math.inf:
            digits, power = f"{figure:{sign}.2e}".split("e")
            return f"{digits}e{int(power)}"
        return f"{shown:{sign}.{self.places}f}" + (f"e{self.exponent}" if self.exponent else "")


def unit_of(metric: MetricRecord, size: float = 1.0) -> wording.Unit:
    """In a target's units, a score of this `size` gets four significant digits."""
    if not metric.in_target_units:
        return _AnySize(**asdict(wording.PERCENT)) if metric.percent else wording.PLAIN
    power = int(f"{size:.{_DIGITS - 1}e}".partition("e")[2])  # After rounding, 9.9999 is 10.
    if power in _PLAIN_POWERS:
        return _AnySize(1, _DIGITS - 1 - power)
    return _AnySize(1, _DIGITS - 1, exponent=power)


def unit_in(setting: DatasetComparison) -> wording.Unit:
    """The unit of one data set's scores and differences, which suits the smallest score."""
    sizes = [abs(each.mean) for each in setting.summaries.values() if each.mean]
    return unit_of(setting.metric, min(sizes, default=1.0))
