"""The errors that mvbench shows as one message, without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A user's mistake. The message says what is wrong, where, and what to do."""


class ParameterError(InputError):
    """A bad value for, or a misspelling of, the parameter `name`."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(name, message)
        self.name = name

    def __str__(self) -> str:
        return str(self.args[1])


class Unsuitable(InputError):
    """A sound method met sound data that it cannot take. A run skips the pairing."""


class DataUnavailable(InputError):
    """A data set's file is not at hand and cannot be downloaded. A run skips the data set."""


class DamagedStore(InputError):
    """Part of the store cannot be read. A run into its folder keeps the rest."""


class StoreError(RuntimeError):
    """The store could not be written or read part-way through, as on a full disk."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `word`, or all of them when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(str(word).casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    names = sorted(by_folded.values())
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else '.'}"
