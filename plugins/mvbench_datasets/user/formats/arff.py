"""Weka's ARFF format, with dense or sparse rows."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mvbench import InputError
from mvbench.io import Table, folded, stack_rows
from mvbench_datasets.user.formats.source import MatrixSource, Source, TableSource
from mvbench_datasets.user.formats.sparse_rows import SparseRows

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+).*", re.IGNORECASE)
_PIECE = re.compile(rf"{_QUOTED}|[^,%'\"]+|.")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_WEIGHT = re.compile(r"[,\s}]\s*\{\s*[\d.]+(e[-+]?\d+)?\s*\}\s*(%.*)?$", re.IGNORECASE)
_NUMERIC = ("numeric", "real", "integer")

Lines = Iterable[tuple[int, str]]


@dataclass
class _Attribute:
    name: str
    kind: str
    levels: dict[str, int]

    def stored(self, value: str) -> float:
        """A value as a number: itself, or its position among the levels."""
        if value == "?":
            return math.nan
        if self.kind in _NUMERIC:
            return float(value)
        if self.kind == "nominal" and value not in self.levels:
            for level, at in self.levels.items():
                if folded(level) == folded(value):
                    return at
            raise ValueError(f"'{value}' is not among the values declared for '{self.name}'")
        return self.levels.setdefault(value, len(self.levels))


def is_arff(head: Sequence[str]) -> bool:
    """Whether a file that starts with these lines is in this format."""
    return any(line.lstrip().lower().startswith(("@relation", "@attribute")) for line in head)


def read_arff(name: str, text: Sequence[str]) -> Source:
    """The attributes in these lines, as columns. Sparse rows give a sparse matrix."""
    stripped = enumerate(map(str.strip, text), start=1)
    lines = ((line, text) for line, text in stripped if text and text[0] != "%")
    attributes = list(_attributes(name, lines))
    rows = list(lines)
    if not attributes:
        raise InputError(f"{name} lacks @attribute lines.")
    for line, row in rows:
        if "}" in row and _WEIGHT.search(row):
            raise InputError(
                f"{name}, row {line}: instance weights are not read. Remove the {{weight}} that "
                "ends the row."
            )
    read = _sparse if rows and rows[0][1].startswith("{") else _dense
    source = read(name, attributes, rows)
    source.declared = {at for at, each in enumerate(attributes) if each.kind == "nominal"}
    if source.width - 1 in source.declared:  # Weka takes the last attribute for the class.
        source.label = source.width - 1
    return source


def _attributes(name: str, lines: Lines) -> Iterator[_Attribute]:
    for line, text in lines:
        if text.lower().startswith("@data"):
            return
        if text.lower().startswith(("@relation", "@input", "@output")):
            continue
        found = _ATTRIBUTE.fullmatch(text)
        if found and found[2].startswith("{"):
            values = dict.fromkeys(map(_unquoted, _split(found[2][1:-1])))
            yield _Attribute(_unquoted(found[1]), "nominal", {v: n for n, v in enumerate(values)})
        elif found and found[2].lower() in (*_NUMERIC, "string", "date"):
            yield _Attribute(_unquoted(found[1]), found[2].lower(), {"": 0})
        else:
            raise InputError(
                f"{name}, row {line}: expected @data, or a numeric, nominal, string or date "
                f"@attribute, not {text[:60]!r}."
            )


def _split(text: str) -> list[str]:
    """The values between commas, up to any comment. Their quotes are left on."""
    if not re.search("['\"%]", text):
        return text.split(",")
    values = [""]
    for piece in itertools.takewhile(lambda piece: piece != "%", _PIECE.findall(text)):
        if piece == ",":
            values.append("")
        else:
            values[-1] += piece
    return values


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text


def _broken(name: str, line: int, error: ValueError) -> InputError:
    if isinstance(error, InputError):
        return error
    return InputError(f"{name}, row {line}: {error}. Is the file damaged or cut short?")


def _dense(name: str, attributes: list[_Attribute], lines: Lines) -> Source:
    width = len(attributes)
    nominal = {
        at: list(each.levels) for at, each in enumerate(attributes) if each.kind == "nominal"
    }

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, text in lines:
            if len(values := _split(text)) == 1 < width:  # Tabs or spaces may separate values.
                tabbed = values[0].split("\t")
                values = tabbed if len(tabbed) == width else _WORD.findall(values[0])
            cells = list(map(_unquoted, values))
            try:
                if len(cells) < width or any(cells[width:]):
                    raise ValueError(f"{len(cells)} values for {width} attributes")
                for at, levels in nominal.items():
                    if cells[at] != "?":
                        cells[at] = levels[int(attributes[at].stored(cells[at]))]
            except ValueError as error:
                raise _broken(name, line, error) from None
            yield line, cells[:width]

    names = tuple(each.name for each in attributes)
    return TableSource(Table(name, names, *stack_rows(name, rows(), width)))


def _sparse(name: str, attributes: list[_Attribute], lines: Lines) -> Source:
    rows = SparseRows(name)
    for line, text in lines:
        try:
            inside = ",".join(_split(text)).strip()
            if inside[:1] + inside[-1:] != "{}":
                raise ValueError("a sparse row is written {index value, ...}")
            pairs = [each.split(None, 1) for each in _split(inside[1:-1]) if each.strip()]
            columns = [int(index) for index, _ in pairs]
            if columns and not 0 <= min(columns) <= max(columns) < len(attributes):
                raise ValueError(f"an index lies outside the {len(attributes)} attributes")
            values = [attributes[int(at)].stored(_unquoted(value)) for at, value in pairs]
            rows.add(line, columns, values)
        except ValueError as error:
            raise _broken(name, line, error) from None
    levels = {
        at: list(each.levels)
        for at, each in enumerate(attributes)
        if each.kind not in _NUMERIC and list(each.levels) != ["0", "1"]
    }
    names = [each.name for each in attributes]
    matrix = rows.matrix(len(attributes))
    return MatrixSource(name, matrix, np.array(rows.lines), names, levels)
