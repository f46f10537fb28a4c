"""Cells that name things (classes, groups, identifiers), under the spellings that people mix."""

import decimal
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mvbench import InputError
from mvbench.io import MISSING, folded

# "none" and "-" are missing among numbers, but make good names for a class.
_DASHES = frozenset({"-", "--", "."})
_ABSENT = MISSING - _DASHES - {"none"}
_NUMBER = re.compile(r"[-+]?(\d{1,40}([.,]\d{0,40})?|\.\d{1,40})(e[-+]?\d{1,2})?")
_MANY_CLASSES = 20

Spelling = Callable[[str], str]
"""Gives all cells that mean the same thing the same text."""


def canonical(text: str) -> str:
    """One spelling for all that differ in case, spacing, Unicode, a full stop, or as 1 and 1.0."""
    plain = folded(text).replace("\u2212", "-") or text.strip()
    if not _NUMBER.fullmatch(plain):
        return plain.removesuffix(".") if plain[-2:-1].isalpha() else plain
    digits = f"{decimal.Decimal(plain.replace(',', '.')):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def as_code(text: str) -> str:
    """As `canonical`, but 1.10 is not 1.1: in a code, what follows the point is no fraction."""
    key = canonical(text)
    return text.replace(",", ".") if "." in key and re.fullmatch(r"\d+[.,]\d+", text) else key


def as_cased_code(text: str) -> str:
    """As `as_code`, but Aa is not AA."""
    key = as_code(text)
    return key if key in _ABSENT or _NUMBER.fullmatch(key) else unicodedata.normalize("NFKC", text)


def as_declared(text: str) -> str:
    """The text itself, for the categories that a file lists."""
    return text


@dataclass(frozen=True)
class Categories:
    """A column's distinct things. `codes` has each row's position in `values`, or -1 for none.

    `merged` lists the spellings of each thing that has several.
    """

    values: np.ndarray
    codes: np.ndarray
    merged: list[list[str]]

    @classmethod
    def of(cls, cells: np.ndarray, spelling: Spelling = canonical) -> "Categories":
        """Read the cells. Each thing keeps its commonest spelling; numbers become numbers."""
        texts = list(map(str, cells.tolist()))
        spellings: dict[str, list[str]] = {}
        absent = {"", "?"} if spelling is as_declared else _ABSENT
        for text, _ in Counter(texts).most_common():
            if (key := spelling(text)) not in absent:
                spellings.setdefault(key, []).append(text)
        keys = sorted(spellings)
        numbers = {key: canonical(key) for key in keys if _NUMBER.fullmatch(key) and len(key) < 19}
        gaps = frozenset() if spelling is as_declared else _DASHES
        if 1 < len(numbers) == len(set(numbers.values())) and set(keys) - set(numbers) <= gaps:
            keys = sorted(numbers, key=lambda key: float(numbers[key]))
            kind = float if any("." in key for key in numbers.values()) else int
            values = np.array([kind(numbers[key]) for key in keys])
        else:
            values = np.array([spellings[key][0] for key in keys], dtype=str)
        code = {text: at for at, key in enumerate(keys) for text in spellings[key]}
        codes = np.array([code.get(text, -1) for text in texts], dtype=int)
        return cls(values, codes, [spellings[key] for key in keys if spellings[key][1:]])

    @property
    def present(self) -> np.ndarray:
        """A mask of the rows that have a value."""
        return self.codes >= 0

    def misspelt(self) -> tuple[int, str] | None:
        """The first row of a class that is another with damaged accents, and that other class."""
        names, counts = list(map(str, self.values.tolist())), np.bincount(self.codes[self.present])
        stems: dict[bytes, list[int]] = {}
        for code in np.argsort(-counts, kind="stable").tolist():
            stems.setdefault(names[code].encode("ascii", "ignore"), []).append(code)
        for stem, codes in stems.items():
            for usual, rare in itertools.combinations(codes[:_MANY_CLASSES], 2):
                short, long = sorted((names[usual], names[rare]), key=len)
                if (stem and counts[rare] == 1 < counts[usual]) or (
                    short.encode() == long.encode("cp1252", "replace")
                ):
                    return int((self.codes == rare).argmax()), names[usual]
        return None

    def check_classes(self, where: str) -> None:
        """Raise unless these are classes, as opposed to measurements or identifiers."""
        count, rows = len(self.values), int(self.present.sum())
        if not rows:
            raise InputError(f"{where} holds no labels. Name the label's column with 'label'.")
        many, sparse = count > _MANY_CLASSES, 2 * count > rows
        measured = self.values.dtype.kind == "f" or (
            many and 2 * sum(map(_is_fraction, self.values.tolist())) > count
        )
        if (many or sparse) if measured else (many and sparse):
            raise InputError(
                f"{where} has {count} different values in {rows} rows, so it is continuous or an "
                "identifier, not a class. Name another column with 'label', or bin the values."
            )


def _is_fraction(value: object) -> bool:
    return bool(re.fullmatch(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", str(value)))
