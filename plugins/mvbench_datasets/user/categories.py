"""Cells that name things (classes, groups, identifiers), under the spellings that people mix."""

import decimal
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from mvbench import InputError
from mvbench.io import MISSING, folded

# "none" and "-" are missing among numbers, but make good names for a class.
_DASHES = frozenset({"-", "--", "."})
_ABSENT = MISSING - _DASHES - {"none"}
_NUMBER = re.compile(r"[-+]?(\d{1,40}([.,]\d{0,40})?|\.\d{1,40})(e[-+]?\d{1,2})?")
_INFINITE = re.compile(r"[-+]?inf(inity)?")
_MANY_CLASSES = 20
_FEWEST_LETTERS = 10
FEWEST_ROWS = 8  # In fewer, a real feature too often counts up or follows the label.

Spelling = Callable[[str], str]
"""Gives all cells that mean the same thing the same text."""


def canonical(text: str) -> str:
    """One spelling for all that differ in case, spacing, Unicode, a full stop, or as 1 and 1.0."""
    plain = folded(text).replace("\u2212", "-") or text.strip()
    if not _NUMBER.fullmatch(plain):
        return plain.removesuffix(".") if plain[-2:-1].isalpha() else plain
    digits = f"{decimal.Decimal(_as_typed(plain.replace(',', '.'))):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def as_code(text: str) -> str:
    """As `canonical`, but 1.10 is not 1.1: in a code, what follows the point is no fraction."""
    key = canonical(text)
    if "." in key and re.fullmatch(r"\d+[.,]\d+", text):
        return _as_typed(text.replace(",", "."))
    return key


def _as_typed(number: str) -> str:
    """0.1 for 0.10000000149011612, which is what single precision makes of it."""
    value = float(number)
    short = f"{value:.6g}"
    if value.is_integer() or float(short) == value or float(np.float32(short)) != value:
        return number
    return short


def as_cased_code(text: str) -> str:
    """As `as_code`, but Aa is not AA."""
    key = as_code(text)
    return key if key in _ABSENT or _NUMBER.fullmatch(key) else unicodedata.normalize("NFKC", text)


def as_declared(text: str) -> str:
    """The text itself, for the categories that a file lists."""
    return text


def is_missing_id(text: str) -> bool:
    """Whether a cell holds no id. Ids are taken as written, so NA may be one."""
    return text in ("", "?", "nan", "NaN")


def is_numbering(texts: list[str]) -> bool:
    """Whether the texts merely count up, from 0 or from 1."""
    return any(texts == list(map(str, range(first, first + len(texts)))) for first in (0, 1))


def are_symbols(values: Iterable[object]) -> bool:
    """Whether all are as short as AA, Aa and aa, which only case tells apart."""
    return all(len(str(each)) <= 2 for each in values)


@dataclass(frozen=True)
class Categories:
    """A column's distinct values. `codes` has each row's position in `values`, or -1 for none.

    `merged` lists the spellings of each value that has several.
    """

    values: np.ndarray
    codes: np.ndarray
    merged: list[list[str]]

    @classmethod
    def of(cls, cells: np.ndarray, spelling: Spelling = canonical) -> "Categories":
        """Read the cells. Each value keeps its commonest spelling; numbers become numbers."""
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
        return cls(values, codes, [spellings[key] for key in keys if len(spellings[key]) > 1])

    @classmethod
    def of_labels(cls, cells: np.ndarray) -> "Categories":
        """Read the cells as classes. Among numbers, an infinite one is none."""
        found = cls.of(cells)
        keys = [canonical(str(each)) for each in found.values.tolist()]
        infinite = [code for code, key in enumerate(keys) if _INFINITE.fullmatch(key)]
        others = {key for key in keys if not _INFINITE.fullmatch(key)} - _DASHES
        if infinite and others and all(map(_NUMBER.fullmatch, others)):
            return cls.of(np.where(np.isin(found.codes, infinite), "", cells))
        # Case tells AA from Aa, and the letters of an alphabet apart, but not Y from y beside N.
        if are_symbols(keys) and (len(keys) == 1 or len(keys) >= _FEWEST_LETTERS):
            return cls.of(cells, as_cased_code)
        return found

    @property
    def present(self) -> np.ndarray:
        """A mask of the rows that have a value."""
        return self.codes >= 0

    def misspelt(self) -> tuple[int, str] | None:
        """If a class is another's name with damaged accents: its first row, and that name."""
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

    @property
    def is_continuous(self) -> bool:
        """Whether these are measurements or identifiers, as opposed to classes."""
        count, rows = len(self.values), int(self.present.sum())
        many, mostly_distinct = count > _MANY_CLASSES, 2 * count > rows
        measured = self.values.dtype.kind == "f" or (
            many and 2 * sum(map(_is_fraction, self.values.tolist())) > count
        )
        return (many or mostly_distinct) if measured else (many and mostly_distinct)

    def check_classes(self, where: str, optional: bool = False) -> None:
        """Raise unless these are classes. If they are `optional`, the message says so."""
        or_none = " To cluster without labels, set 'label' to false." if optional else ""
        if not self.present.any():
            raise InputError(
                f"{where} is empty: none of its {len(self.codes):,} rows has a label. Fill it in, "
                f"or name another with 'label'.{or_none}"
            )
        if self.is_continuous:
            raise InputError(
                f"{where} has {len(self.values)} different values in {self.present.sum()} rows, "
                "so it is continuous or an identifier, not a class. Name another with 'label', or "
                f"to predict the number, set 'task' to regression.{or_none}"
            )

    def notes_on_classes(self) -> list[str]:
        """A sentence for each class that has several spellings."""
        return [
            f"The labels {', '.join(map(repr, spellings))} are one class."
            for spellings in self.merged[:_MANY_CLASSES]
        ]

    def per_row(self) -> np.ndarray:
        """Each row's value. A row without one gets a value that no other row has."""
        if self.present.all():
            return np.asarray(self.values[self.codes])
        none = "" if self.values.dtype.kind == "U" else self.values.max() + 1
        return np.asarray(np.append(self.values, none)[self.codes])


def _is_fraction(value: object) -> bool:
    return bool(re.fullmatch(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", str(value)))
