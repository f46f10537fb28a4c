"""Choosing the reader for a file, and keeping account of the files read."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mvbench import InputError, suggest
from mvbench.io import Table, locate, open_text, parse_delimited, read_table, sha256_of
from mvbench_datasets.user import arrays
from mvbench_datasets.user.formats.arff import is_arff, read_arff
from mvbench_datasets.user.formats.r_tables import holds_one_frame, open_r_table
from mvbench_datasets.user.formats.source import MatrixSource, Source, TableSource
from mvbench_datasets.user.formats.svmlight import is_svmlight, read_svmlight
from mvbench_datasets.user.formats.transposing import transpose
from mvbench_datasets.user.formats.wide import read_wide

_CODE = {".pkl", ".pickle", ".p", ".joblib", ".dill", ".pt", ".pth"}
_OTHER = {".feather", ".json", ".jsonl", ".zip"}
_PARQUET = {".parquet", ".pq", ".parq"}
_BINARY_TABLES = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers", *_PARQUET}
_TEXT_TABLES = {".csv", ".tsv", ".arff"}
_SVMLIGHT = {".svm", ".svmlight", ".libsvm"}


@dataclass
class Files:
    """Finds the files that parameters name, and gathers their checksums."""

    checksums: dict[str, str] = field(default_factory=dict)

    def find(self, given: str | Path) -> Path:
        """The file, if it is there and of a kind that is read, or a folder of Parquet parts."""
        path = locate(given)
        if path.is_dir():
            for part in sorted(path.rglob("*")):
                if part.is_file() and part.suffix.lower() in _PARQUET:
                    self._add(Path(given) / part.relative_to(path), part)
            return path
        if not path.is_file():
            beside = [each.name for each in path.parent.glob("*") if each.is_file()]
            raise InputError(f"{path}: no such file. {suggest(path.name, beside)}")
        if suffix_of(path) in _CODE:
            raise InputError(
                f"{path} is a pickle, which can run code when it is opened, and so is not read. "
                "If you trust it, load it in Python and save it with numpy.savez or as CSV."
            )
        if suffix_of(path) in _OTHER:
            raise InputError(f"{path}: this format is not read. Save it as CSV, NPZ or MAT.")
        self._add(Path(given), path)
        return path

    def _add(self, name: Path, path: Path) -> None:
        try:
            self.checksums[name.as_posix()] = sha256_of(path)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def suffix_of(path: Path) -> str:
    """The file's suffix in lower case, before that of any compression."""
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name.lower())).suffix


def holds_arrays(path: Path) -> bool:
    """Whether the file is MAT, NPZ, NPY, HDF5, AnnData, MuData or R's."""
    return path.suffix.lower() in arrays.SUFFIXES


def holds_variables(path: Path) -> bool:
    """Whether the file, given as `path`, is read as variables and not as one table."""
    return holds_arrays(path) and not holds_one_frame(path)


def _is_binary_table(path: Path) -> bool:
    return path.is_dir() or suffix_of(path) in _BINARY_TABLES


def open_source(
    path: Path,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    variable: str | None = None,
    encoding: str | None = None,
    transposed: bool = False,
    separator: str | None = None,
    allow_empty: bool = False,
) -> Source:
    """The file's rows and columns. A `transposed` table or matrix has an example in each column.

    A header without rows is refused, unless `allow_empty`.
    """
    if (r_table := open_r_table(path, variable, transposed)) is not None:
        return r_table
    if holds_arrays(path):
        matrix = arrays.read_array(path, variable)
        if matrix.dtype.kind not in "biuf" or matrix.ndim > 2:
            raise InputError(f"{path.name} does not hold a matrix of real numbers.")
        if matrix.ndim < 2:
            return MatrixSource(path.name, matrix.reshape(-1, 1))
        return MatrixSource(path.name, matrix.T if transposed else matrix)
    if _is_binary_table(path):
        upright_header = False if transposed else header
        table = read_table(path, sheet=sheet, header=upright_header, allow_empty=True)
        source = transpose(table, header) if transposed else TableSource(table)
    else:
        with open_text(path, encoding) as file:
            source = _parse_text(path, list(file), header, transposed, separator)
        source.notes += file.notes
    if not len(source) and not allow_empty:
        raise InputError(f"{source.name} has a header but no rows of data.")
    return source


def _parse_text(
    path: Path, lines: list[str], header: bool | None, transposed: bool, separator: str | None
) -> Source:
    if suffix_of(path) == ".arff" or is_arff(lines[:20]):
        return read_arff(path.name, lines)
    if suffix_of(path) in _SVMLIGHT or is_svmlight(lines[:20]):
        return read_svmlight(path.name, lines)
    if transposed:
        return transpose(parse_delimited(path.name, lines, False, separator), header)
    if wide := read_wide(path.name, lines, header):
        return wide
    return TableSource(parse_delimited(path.name, lines, header, separator))


def is_plain(path: Path) -> bool:
    """Whether the file could be plain lines of text, to judge by its suffix."""
    return not (holds_arrays(path) or _is_binary_table(path) or suffix_of(path) in _TEXT_TABLES)


def open_lines(path: Path, encoding: str | None, header: bool | None = None) -> Source:
    """One column, with each line of the file as it stands."""
    with open_text(path, encoding) as file:
        texts = np.array([line.strip() for line in file], dtype=np.dtypes.StringDType())
    names = tuple(texts[:1].tolist()) if header else None
    lines = np.arange(2 if header else 1, len(texts) + 1)
    if not (filled := texts[lines - 1] != "").any():
        raise InputError(f"{path.name} is empty.")
    cells, blank = texts[lines[filled] - 1, None], tuple(lines[~filled].tolist())
    return TableSource(Table(path.name, names, cells, lines[filled], file.notes, blank=blank))


def read_names(path: Path, encoding: str | None, notes: list[str]) -> list[str]:
    """The names that a file lists, one per line or all in one row. Adds to `notes`."""
    if holds_arrays(path):
        return list(map(str, np.ravel(arrays.read_array(path))))
    if _is_binary_table(path):
        return list(read_table(path, header=False).cells.ravel().tolist())
    source = open_lines(path, encoding)
    notes += [f"{path.name}: {note}" for note in source.notes]
    names = source.text(0).tolist()
    if len(names) > 1:  # A name may then hold a comma without quotes.
        return [re.sub(r'^"(.*)"$', r"\1", name).replace('""', '"') for name in names]
    separator = next((each for each in "\t;|, " if each in names[0]), None)
    return list(parse_delimited(path.name, names, False, separator).cells[0].tolist())
