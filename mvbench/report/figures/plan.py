"""A figure that is described, and not yet drawn."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

from mvbench.report.figures.charts import Chart


@dataclass(frozen=True)
class FigurePlan:
    """A figure's file stem, a caption that says how to read it, and what it shows.

    Under the `width` `column`, a single panel is drawn to fit one of two columns.
    """

    name: str
    caption: str
    chart: Chart = field(repr=False)
    width: str = "page"

    @property
    def key(self) -> str:
        """A digest of what is drawn and of the code that draws it."""
        return hashlib.sha256(
            _drawing_code() + ascii((self.chart, self.width)).encode()
        ).hexdigest()

    def render(self) -> dict[str, bytes]:
        """The figure as "pdf" and as "png". The same plan gives the same bytes."""
        from mvbench.report.figures.drawing import render

        return render(self.chart, self.width)


@cache
def _drawing_code() -> bytes:
    digest = hashlib.sha256(version("matplotlib").encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()
