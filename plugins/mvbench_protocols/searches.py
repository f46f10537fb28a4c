"""Which points of a grid tuning tries."""

import itertools
import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from mvbench.parameters import Range, integer

Score = Callable[[list[dict[str, Any]]], list[float]]
Trials = Annotated[int, integer(at_least=1, at_most=100_000)]


def grid_search(space: dict[str, list[Any]], score: Score, seed: int, /) -> None:
    """Every combination of the grid's values."""
    score([dict(zip(space, each, strict=True)) for each in itertools.product(*space.values())])


def random_search(space: dict[str, Any], score: Score, seed: int, /, trials: Trials = 20) -> None:
    """Random points of the grid, the same number for every learner (Bergstra & Bengio, 2012).

    No point is tried twice, so a grid of lists with fewer points is searched whole.
    """
    rng = np.random.default_rng(seed)
    if any(isinstance(axis, Range) for axis in space.values()):
        score([{name: _draw(axis, rng) for name, axis in space.items()} for _ in range(trials)])
        return
    shape = [len(axis) for axis in space.values()]
    chosen = np.sort(rng.permutation(math.prod(shape))[:trials])
    places = zip(*np.unravel_index(chosen, shape), strict=True)
    score(
        [{name: space[name][at] for name, at in zip(space, each, strict=True)} for each in places]
    )


def _draw(axis: list[Any] | Range, rng: np.random.Generator) -> Any:
    return axis.quantile(rng.random()) if isinstance(axis, Range) else axis[rng.integers(len(axis))]
