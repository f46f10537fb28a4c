"""Users' text made ready to draw: fonts that have its characters, and lines that fit."""

import re
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.textpath import text_to_path

from mvbench.wording import one_line

SIZE = 8
# The height of a line of text. Like every length of the layout, it is in inches.
LINE = 1.25 * SIZE / 72
_FAMILY = "DejaVu Sans"


def families_for(text: str) -> list[str]:
    """Matplotlib's own font, then any installed ones that supply characters it lacks."""
    families = [_FAMILY]
    missing = set(map(ord, text)) - _characters(_FAMILY)
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        # Last Resort claims every character, and draws a box for each.
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith("Last Resort")
    }
    for family in sorted(installed):
        if missing and missing & _characters(family):
            families.append(family)
            missing -= _characters(family)
    return families


def wrapped(text: str, room: float) -> str:
    """The text in lines at most `room` wide. A character in no font becomes its code point."""
    fonts = [_characters(family) for family in rcParams["font.family"]]
    text = "".join(
        c if any(ord(c) in font for font in fonts) else f"[U+{ord(c):04X}]" for c in one_line(text)
    )
    lines = [""]
    for word in re.split(r"(?<=[ _/,-])", text):
        for piece in [word] if width(word) <= room else word:
            if lines[-1] and width((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def width(text: str) -> float:
    """The width of the text's longest line."""
    families = tuple(rcParams["font.family"])
    return max(sum(_advance(c, families) for c in line) for line in text.split("\n"))


def height(texts: Iterable[str]) -> float:
    """The height of the tallest text."""
    return LINE * max(text.count("\n") + 1 for text in texts)


@cache
def _advance(character: str, families: tuple[str, ...]) -> float:
    font = font_manager.FontProperties(family=list(families), size=SIZE)
    # Between two bars, so that the space on either side of the ink counts.
    wide, narrow = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (wide - narrow) / 72


@cache
def _characters(family: str) -> frozenset[int]:
    try:
        path = font_manager.findfont(
            font_manager.FontProperties(family=[family]), fallback_to_default=False
        )
        font = font_manager.get_font(path)
    except (OSError, RuntimeError, ValueError):
        # Matplotlib's list of fonts can outlive the files.
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
