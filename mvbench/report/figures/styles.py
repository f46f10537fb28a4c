"""How a learner is told from the others, in every figure."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Line = Literal["-", "--", ":", "-."]

# Okabe and Ito's palette, without the yellow, which is too faint on white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# Points that lie among each other are told apart by colour, and hardly by shape.
GROUP_COLOURS = (*_COLOURS, "#8C510A", "#7B3294", "#999999", "#A6D854", "#E7298A")
# All can be hollow. Their count shares no factor with the colours', so 70 pairs are distinct.
_MARKERS = "os^Dv<>PX*"
_LINES: tuple[Line, ...] = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class LearnerStyle:
    """A learner's name, colour, marker and line style."""

    name: str
    colour: str
    marker: str
    line: Line


Styles = dict[str, LearnerStyle]


def styles_of(learners: Iterable[str], colours: tuple[str, ...] = _COLOURS) -> Styles:
    """A style for each learner, or each group of a map, by its place in the list."""
    return {
        name: LearnerStyle(
            name=name,
            colour=colours[place % len(colours)],
            marker=_MARKERS[place % len(_MARKERS)],
            line=_LINES[place // len(colours) % len(_LINES)],
        )
        for place, name in enumerate(learners)
    }
