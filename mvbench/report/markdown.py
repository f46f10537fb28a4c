"""The findings as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable

from mvbench.report.findings import Findings
from mvbench.report.outline import Block, Bullets, Heading, Paragraph, Verbatim, outline
from mvbench.report.tables import Table
from mvbench.report.wording import one_line

# `<`, `&` and `_` are escaped only where they could be markup, to keep the source readable.
_INLINE = re.compile(r"[\\`*\[\]|~$#>]|<(?! )|&(?! )|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))")


def render(findings: Findings) -> str:
    """The full report."""
    return "\n\n".join(map(_block, outline(findings))) + "\n"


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
        case Table(header, rows, align, caption):
            rule = _row("---" if side == "<" else "---:" for side in align)
            head, *body = (_row(map(_inline, row)) for row in (header, *rows))
            lead = [_line(f"{caption}:"), ""] if caption else []
            return "\n".join([*lead, head, rule, *body])


def _row(entries: Iterable[str]) -> str:
    return f"| {' | '.join(entries)} |"


def _inline(text: str) -> str:
    return _INLINE.sub(lambda match: "\\" + match[0], one_line(text))


def _line(text: str) -> str:
    """Text at the start of a line, where `-` or `1.` would open a list."""
    return _LIST_MARKER.sub(r"\1\\", _inline(text))
