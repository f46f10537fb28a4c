"""How a learner is told from the others, in every figure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from mvbench.records import Study
from mvbench.report.names import paper_name

Line = Literal["-", "--", ":", "-."]

# Okabe and Ito's palette, without the yellow, which is too faint on white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
OWN_COLOUR = "#E4002B"
# Beside the user's own learners, a grey stands in for the vermilion, which is too close to theirs.
_RIVAL_COLOURS = (_COLOURS[0], "#7F7F7F", *_COLOURS[2:])
# Points that lie among each other are told apart by colour, and hardly by shape.
GROUP_COLOURS = (*_COLOURS, "#8C510A", "#7B3294", "#999999", "#A6D854", "#E7298A")
# All can be hollow. Their count shares no factor with the colours', so 70 pairs are distinct.
_MARKERS = "os^Dv<>PX*"
_LINES: tuple[Line, ...] = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class LearnerStyle:
    """A learner's name in the suite, its label in a figure, and how it is drawn."""

    name: str
    label: str
    colour: str
    marker: str
    line: Line

    @property
    def is_own(self) -> bool:
        return self.colour == OWN_COLOUR


Styles = dict[str, LearnerStyle]


def styles_of(names: Iterable[str], colours: tuple[str, ...] = _COLOURS) -> Styles:
    """A style for each of these names, by its place in the list."""
    return {
        name: LearnerStyle(
            name=name,
            label=name,
            colour=colours[place % len(colours)],
            marker=_MARKERS[place % len(_MARKERS)],
            line=_LINES[place // len(colours) % len(_LINES)],
        )
        for place, name in enumerate(names)
    }


def learner_styles(study: Study) -> Styles:
    """Under their published names. Among rivals, the user's own have a colour to themselves."""
    own = study.own_learners
    rivals = [each.name for each in study.learners if each.name not in own]
    if own and rivals:
        styles = styles_of(rivals, _RIVAL_COLOURS) | styles_of(own, (OWN_COLOUR,))
    else:
        styles = styles_of(own or rivals)
    return {r.name: replace(styles[r.name], label=paper_name(r)) for r in study.learners}


def with_distinct_colours(styles: Styles, every: Styles) -> Styles:
    """For a few of `every`: a rival whose colour an earlier one has takes one that is free."""
    has_own = any(style.is_own for style in every.values())
    used = {style.colour for style in styles.values()}
    free = [each for each in (_RIVAL_COLOURS if has_own else _COLOURS) if each not in used]
    found: Styles = {}
    for name, style in styles.items():
        is_taken = not style.is_own and any(each.colour == style.colour for each in found.values())
        found[name] = replace(style, colour=free.pop(0)) if is_taken and free else style
    return found
