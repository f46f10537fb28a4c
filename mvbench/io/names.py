"""Matching the names of columns or views to known ones, and listing names in a message."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class NameMatch:
    """`positions` has each known name's among those given, or -1 if it is absent or repeats."""

    positions: list[int]
    missing: list[str]
    unknown: list[str]

    @property
    def is_one_to_one(self) -> bool:
        """Whether the given names are the known ones, each once, in some order."""
        return -1 not in self.positions and not self.unknown


def match_names(
    known: Sequence[str], given: Sequence[str], spelling: Callable[[str], str] = str
) -> NameMatch:
    """Find the known names among those given. Names are equal if their `spelling` is.

    The result has their `positions`, the known names that are `missing`, and the `unknown` ones.
    """
    wanted, offered = list(map(spelling, known)), list(map(spelling, given))
    times_wanted, times_offered = Counter(wanted), Counter(offered)
    position = {key: at for at, key in enumerate(offered) if times_offered[key] == 1}
    return NameMatch(
        positions=[position.get(key, -1) if times_wanted[key] == 1 else -1 for key in wanted],
        missing=[name for name in known if spelling(name) not in times_offered],
        unknown=[name for name in given if spelling(name) not in times_wanted],
    )


def first_few(texts: Iterable[str], limit: int = 5) -> str:
    """Up to `limit` of the texts with commas between, and then an ellipsis if there are more."""
    shown = list(itertools.islice(texts, limit + 1))
    return ", ".join(shown if len(shown) <= limit else [*shown[:limit], "..."])
