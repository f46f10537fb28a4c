"""The findings as one page that needs no other file, and as a table for a notebook."""

import base64
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from mvbench.analysis.findings import Findings
from mvbench.report.blocks import TIED_MARK, Entry, Figure, Heading, Table
from mvbench.report.outline import outline, warning_blocks
from mvbench.report.sections.leaderboard import leaderboard_blocks
from mvbench.report.sections.overview import overview_blocks

if TYPE_CHECKING:
    from jinja2 import Environment

_LONGEST_UNBROKEN = 32


def render(findings: Findings, figures: Sequence[Figure], pngs: Mapping[str, bytes]) -> str:
    """The full report. `pngs` has the picture of each figure, by its name."""
    blocks = list(outline(findings, figures))
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=findings.study.name,
            blocks=blocks,
            sortable=findings.leaderboard is not None,
            sections=[b for b in blocks if isinstance(b, Heading) and b.level == 2],
            images={name: base64.b64encode(png).decode() for name, png in pngs.items()},
        )
    )


def fragment(findings: Findings) -> str:
    """The overview table under any warnings, with no style sheet to disturb the page around it."""
    blocks = [*warning_blocks(findings), *leaderboard_blocks(findings), *overview_blocks(findings)]
    return _templates().get_template("fragment.html").render(blocks=blocks)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("mvbench.report.formats"),
        autoescape=True,
        trim_blocks=True,
        undefined=StrictUndefined,
    )
    templates.globals.update(
        anchor=lambda heading: re.sub(r"\W+", "-", f"{heading.level} {heading.text}".lower()),
        classes=_classes,
        kind_of=lambda block: type(block).__name__,
        tied_mark=TIED_MARK,
    )
    return templates


def _classes(table: Table, marked: Collection[int], column: int, entry: Entry) -> str | None:
    """The style classes of an entry or a title."""
    names = [
        "number" if table.align[column] == ">" else "",
        "marked" if column in marked else "",
        "long" if len(entry.text) > _LONGEST_UNBROKEN else "",
        entry.style,
    ]
    return " ".join(filter(None, names)) or None
