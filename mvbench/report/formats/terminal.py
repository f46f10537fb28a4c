"""The findings as plain text for standard output."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from mvbench.analysis.findings import Findings
from mvbench.report.blocks import (
    BEST_MARK,
    TIED_MARK,
    Block,
    Bullets,
    Fold,
    Heading,
    Paragraph,
    Table,
    Verbatim,
    column_groups,
)
from mvbench.report.outline import brief_outline
from mvbench.wording import one_line

WIDTH, HEIGHT = 100, 46
_GAP = "  "
_WIDEST_COLUMN = 48
_NARROWEST_WRAP = 26
_MARKS = {"best": BEST_MARK, "tied": TIED_MARK}


def render(findings: Findings) -> str:
    """The brief report, for one screen, with no colour and no final line break."""

    def fits(blocks: list[Block]) -> bool:
        return render_blocks(blocks).count("\n") < HEIGHT

    return render_blocks(brief_outline(findings, fits))


def render_blocks(blocks: Iterable[Block]) -> str:
    """Any blocks but figures, at most 100 columns wide, with no final line break."""
    texts = ("\n".join(line.rstrip() for line in _lines(block)) for block in blocks)
    return "\n\n".join(filter(None, texts))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text, level):
            lines = _wrap(text, WIDTH)
            yield from lines
            yield "=-."[level - 1] * max(map(cell_len, lines))
        case Paragraph(text) | Verbatim(text):
            yield from _wrap(text, WIDTH)
        case Bullets(items):
            for item in items:
                for number, line in enumerate(_wrap(item, WIDTH - 2)):
                    yield ("  " if number else "- ") + line
        case Table():
            yield from _table(block)
        case Fold(title, blocks):
            yield render_blocks([Heading(title, level=3), *blocks])


def _wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width` columns. textwrap would count a wide character as one column."""
    if not text.isprintable():
        text = one_line(text)
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, width)
    return lines or [""]


def _table(table: Table) -> Iterator[str]:
    if table.caption:
        yield from _wrap(f"{table.caption}:", WIDTH)
    rows = _rows(table)
    widths = _widths(rows, table.align)
    groups = column_groups([width + len(_GAP) for width in widths], WIDTH + len(_GAP))
    for number, group in enumerate(groups):
        if number:
            yield ""
        for row in rows:
            entries = [_wrap(row[column], widths[column]) for column in group]
            for parts in zip_longest(*entries, fillvalue=""):
                yield _GAP.join(
                    _pad(part, widths[column], table.align[column])
                    for part, column in zip(parts, group, strict=True)
                )


def _widths(rows: Sequence[Sequence[str]], align: str) -> list[int]:
    """Each column's width. Columns of text are wrapped if that keeps the table in one piece."""
    natural = [max(1, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    room = WIDTH - len(_GAP) * (len(natural) - 1)
    for limit in range(WIDTH, _NARROWEST_WRAP - 1, -1):
        widths = [min(w, limit) if a == "<" else w for w, a in zip(natural, align, strict=True)]
        if sum(widths) <= room:
            return widths
    return [min(width, _WIDEST_COLUMN) for width in natural]


def _rows(table: Table) -> list[list[str]]:
    """The header and the rows, with a mark or a space after each entry of a marked column."""
    marked = table.marked_columns
    return [
        [
            one_line(entry.text) + (_MARKS.get(entry.style, " ") if column in marked else "")
            for column, entry in enumerate(row)
        ]
        for row in [table.titles, *table.entries]
    ]


def _pad(text: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(text))
    return text + padding if align == "<" else padding + text
