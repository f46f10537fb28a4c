"""The findings as GitHub-flavoured Markdown."""

import html
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from mvbench.analysis.findings import Findings
from mvbench.report.blocks import (
    TIED_MARK,
    Block,
    Bullets,
    Entry,
    Figure,
    Fold,
    Heading,
    Paragraph,
    Table,
    Verbatim,
    column_groups,
)
from mvbench.report.outline import outline
from mvbench.wording import one_line

# `<`, `&` and `_` are escaped only where they could be markup, to keep the source readable.
_INLINE = re.compile(r"[\\`*\[\]|~$#>]|<(?! )|&(?! )|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))")
# What GitHub's page holds. It would wrap the entries of a wider table, and then scroll it.
_MOST_COLUMNS = 8


def render(findings: Findings, figures: Sequence[Figure] = ()) -> str:
    """The full report, with links to the `figures`."""
    return render_blocks(outline(findings, figures))


def render_blocks(blocks: Iterable[Block]) -> str:
    """Any blocks, as a document."""
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_inline(text)}"
        case Paragraph(text, strong):
            return f"**{_inline(text)}**" if strong else _line(text)
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Verbatim(text):
            return "\n".join(f"    {line}" for line in text.splitlines())
        case Figure(name, caption):
            return f"![{_inline(name)}](figures/{quote(name)}.png)\n\n{_line(caption)}"
        case Table(caption=caption):
            lead = [_line(f"{caption}:")] if caption else []
            return "\n\n".join([*lead, *_tables(block)])
        case Fold(title, blocks, closed=True):
            summary = f"<summary>{html.escape(one_line(title))}</summary>"
            return f"<details>\n{summary}\n\n{render_blocks(blocks)}\n</details>"
        case Fold(title, blocks):
            return "\n\n".join(map(_block, [Heading(title, level=3), *blocks]))
    raise TypeError(f"{block!r} has no layout")


def _tables(table: Table) -> Iterator[str]:
    """The table, in parts of about equal width if it has too many columns and is no leaderboard."""
    rows = [
        [_entry(title) for title in table.titles],
        ["---" if side == "<" else "---:" for side in table.align],
        *([_entry(entry) for entry in row] for row in table.entries),
    ]
    columns = len(table.header) - 1
    parts = 1 if table.sortable else max(1, math.ceil(columns / _MOST_COLUMNS))
    for group in column_groups([0, *[1] * columns], math.ceil(columns / parts)):
        yield "\n".join(f"| {' | '.join(row[at] for at in group)} |" for row in rows)


def _entry(entry: Entry) -> str:
    text = _inline(entry.text)
    if entry.second:
        text = f"<ins>{text}</ins>"  # GitHub drops <u>.
    styled = {"best": f"**{text}**", "tied": f"{text} {TIED_MARK}", "aside": f"*{text}*"}
    return styled.get(entry.style, text) if text else ""


def _inline(text: str) -> str:
    return _INLINE.sub(lambda match: "\\" + match[0], one_line(text))


def _line(text: str) -> str:
    """Text at the start of a line, where `-` or `1.` would open a list."""
    return _LIST_MARKER.sub(r"\1\\", _inline(text))
