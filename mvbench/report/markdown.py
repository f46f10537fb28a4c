"""The findings as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from mvbench.report.blocks import (
    TIED_MARK,
    Block,
    Bullets,
    Entry,
    Figure,
    Heading,
    Paragraph,
    Table,
    Verbatim,
    unfolded,
)
from mvbench.report.findings import Findings
from mvbench.report.outline import outline
from mvbench.report.wording import one_line

# `<`, `&` and `_` are escaped only where they could be markup, to keep the source readable.
_INLINE = re.compile(r"[\\`*\[\]|~$#>]|<(?! )|&(?! )|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))")


def render(findings: Findings, figures: Sequence[Figure] = ()) -> str:
    """The full report, with links to the `figures`."""
    return render_blocks(outline(findings, figures))


def render_blocks(blocks: Iterable[Block]) -> str:
    """Any blocks, as a document."""
    return "\n\n".join(map(_block, unfolded(blocks))) + "\n"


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
        case Table(header, _, align, caption):
            rule = _row("---" if side == "<" else "---:" for side in align)
            head = _row(map(_inline, header))
            body = (_row(map(_entry, row)) for row in block.entries)
            lead = [_line(f"{caption}:"), ""] if caption else []
            return "\n".join([*lead, head, rule, *body])
    raise TypeError(f"{block!r} has no layout")


def _entry(entry: Entry) -> str:
    text = _inline(entry.text)
    styled = {"best": f"**{text}**", "tied": f"{text} {TIED_MARK}", "aside": f"*{text}*"}
    return styled.get(entry.style, text) if text else ""


def _row(entries: Iterable[str]) -> str:
    return f"| {' | '.join(entries)} |"


def _inline(text: str) -> str:
    return _INLINE.sub(lambda match: "\\" + match[0], one_line(text))


def _line(text: str) -> str:
    """Text at the start of a line, where `-` or `1.` would open a list."""
    return _LIST_MARKER.sub(r"\1\\", _inline(text))
