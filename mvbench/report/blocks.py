"""The pieces that a report is made of. They hold plain text, which each format escapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from mvbench.records import Citation

BEST_MARK = "*"
TIED_MARK = "≈"
TRANSDUCTIVE_MARK = "†"
FILLED_MARK = "°"
STORED_MARK = "‡"
ORDER_MARK = "§"


@dataclass(frozen=True)
class Heading:
    """A title: level 1 for the report, 2 for a section and 3 for a part of one."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """Running text. A `strong` one must not be overlooked."""

    text: str
    strong: bool = False


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str]


@dataclass(frozen=True)
class Verbatim:
    """Lines to be shown as they are, such as a traceback."""

    text: str


@dataclass(frozen=True)
class Entry:
    """An entry of a table: the `best` score, one `tied` with it, or an `aside` from elsewhere.

    The style `own` is for the name of a user's own learner, and `second` marks the second best
    score. The rest is for LaTeX: `latex` replaces the text, unescaped, and a source to `cite`
    follows it. The rows or columns whose titles share a `group` stay together, and a rule goes
    before one whose title is set `apart`.
    """

    text: str
    style: Literal["", "best", "tied", "aside", "own"] = ""
    second: bool = False
    latex: str = ""
    cite: Citation | str | None = None
    group: str = ""
    apart: bool = False


# The title of a row of quoted figures, which belong to the row above.
PUBLISHED = Entry("published", "aside")


@dataclass(frozen=True)
class Table:
    """`align` has `<` or `>` for each column. The first `stubs` columns say what a row is about.

    A paper takes one of the tables `for_paper` instead, if there are any: the first that fits best.
    Its caption is a remark that follows this one's. A page lets its reader sort a `sortable` one.
    """

    header: Sequence[str | Entry]
    rows: Sequence[Sequence[str | Entry]]
    align: str
    caption: str = ""
    for_paper: Sequence["Table"] = ()
    stubs: int = 1
    sortable: bool = False

    @property
    def titles(self) -> list[Entry]:
        """The header, with plain text wrapped as entries."""
        return [Entry(e) if isinstance(e, str) else e for e in self.header]

    @property
    def entries(self) -> list[list[Entry]]:
        """The rows, with plain text wrapped as entries."""
        return [[Entry(e) if isinstance(e, str) else e for e in row] for row in self.rows]

    @property
    def marked_columns(self) -> set[int]:
        """The columns that need room for a mark, so that their digits line up."""
        return {
            column
            for row in self.entries
            for column, entry in enumerate(row)
            if entry.style in ("best", "tied")
        }


@dataclass(frozen=True)
class Figure:
    """The picture `figures/<name>.png`."""

    name: str
    caption: str


@dataclass(frozen=True)
class Fold:
    """A titled part of a section, which a page may show `closed` until it is asked for."""

    title: str
    blocks: Sequence["Block"]
    closed: bool = True


Block = Heading | Paragraph | Bullets | Verbatim | Table | Figure | Fold


def column_groups(widths: Sequence[float], room: float) -> Iterator[list[int]]:
    """The columns in groups that fit the room. Each group starts with the first column."""
    group = [0]
    for column in range(1, len(widths)):
        if len(group) > 1 and sum(widths[c] for c in group) + widths[column] > room:
            yield group
            group = [0]
        group.append(column)
    yield group
