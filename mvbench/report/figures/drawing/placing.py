"""Where the names of a scatter plot's points go. All lengths are in inches."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from mvbench.report.figures.drawing.lettering import height, width

_MARKER = 0.07
_GAPS = (0.06, *np.arange(0.16, 1.5, 0.1))
# Sixteen directions, the level and upright ones first.
_ANGLES = np.radians([a + b for a in (0, 45, 22.5, 67.5) for b in (0, 180, 90, 270)])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(6)
_CLEARANCE = 0.1  # A name this close to another point's marker could be taken for its name.


@dataclass(frozen=True)
class Place:
    """A name's box, and the line that leads to it unless it is beside its point."""

    box: Bbox
    line: Path | None


def place_names(points: np.ndarray, names: Sequence[str], frame: Bbox) -> list[Place]:
    """Each name's nearest place that leaves no doubt of its point, or else the least doubt."""
    markers = [_box(point, _MARKER, _MARKER) for point in points]
    neighbours = [marker.padded(0.3).count_overlaps(markers) for marker in markers]
    placed: dict[int, Place] = {}
    for at in sorted(range(len(points)), key=lambda at: -neighbours[at]):
        others, tried = markers[:at] + markers[at + 1 :], []
        for place in _places(points[at], names[at]):
            faults = _faults(place, others, list(placed.values()), frame)
            tried.append((faults, place))
            if not any(faults):
                break
        _, placed[at] = min(tried, key=lambda each: each[0])
    return [placed[at] for at in range(len(points))]


def _box(centre: np.ndarray, wide: float, tall: float) -> Bbox:
    return Bbox.from_bounds(centre[0] - wide / 2, centre[1] - tall / 2, wide, tall)


def _places(point: np.ndarray, name: str) -> Iterator[Place]:
    """All around the point, the nearest first."""
    wide, tall = width(name), height([name])
    for gap, direction in itertools.product(_GAPS, _DIRECTIONS):
        nearest = point + gap * direction
        box = _box(nearest + np.sign(direction) * (wide / 2, tall / 2), wide, tall)
        yield Place(box, Path([point, nearest]) if gap > _GAPS[0] else None)


def _faults(place: Place, markers: list[Bbox], placed: list[Place], frame: Bbox) -> tuple[int, ...]:
    """The gravest first: it is cut off or covered, is beside another marker, or a line crosses."""
    box, names = place.box, [each.box for each in placed]
    if not (frame.contains(*box.p0) and frame.contains(*box.p1)) or box.count_overlaps(names):
        return 1, 0, 0
    crossings = sum(_crosses(each.line, box) for each in placed)
    crossings += sum(_crosses(place.line, each) for each in markers + names)
    return 0, box.padded(_CLEARANCE).count_overlaps(markers), crossings


def _crosses(line: Path | None, box: Bbox) -> bool:
    return line is not None and line.intersects_bbox(box, filled=False)
