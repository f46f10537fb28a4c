"""Choosing the reader for a file, and keeping account of the files read."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mvbench import InputError, suggest
from mvbench.io import Table, locate, open_text, read_table, sha256_of
from mvbench_datasets.user import arrays
from mvbench_datasets.user.formats.arff import is_arff, read_arff
from mvbench_datasets.user.formats.source import MatrixSource, Source, TableSource
from mvbench_datasets.user.formats.svmlight import is_svmlight, read_svmlight

_CODE = {".pkl", ".pickle", ".p", ".joblib", ".dill", ".pt", ".pth"}
_OTHER = {".parquet", ".feather", ".json", ".jsonl", ".h5", ".hdf5", ".rds", ".rdata", ".zip"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
_SVMLIGHT = {".svm", ".svmlight", ".libsvm"}


@dataclass
class Files:
    """Finds the files that parameters name, and gathers their checksums."""

    checksums: dict[str, str] = field(default_factory=dict)

    def find(self, given: str | Path) -> Path:
        """The file, if it is there and of a kind that is read."""
        path = locate(given)
        if path.is_dir():
            raise InputError(
                f"{path} is a folder. Name a file, or one per view, as in "
                "views: {text: text.csv, image: image.csv} with labels: labels.csv."
            )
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
        try:
            self.checksums[Path(given).as_posix()] = sha256_of(path)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        return path


def suffix_of(path: Path) -> str:
    """The file's suffix in lower case, before that of any compression."""
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name.lower())).suffix


def holds_arrays(path: Path) -> bool:
    """Whether the file is MAT, NPZ or NPY."""
    return path.suffix.lower() in arrays.SUFFIXES


def open_source(
    path: Path,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    variable: str | None = None,
    encoding: str | None = None,
    transposed: bool = False,
) -> Source:
    """The file's rows and columns. A `transposed` table or matrix has an example in each column."""
    if holds_arrays(path):
        matrix = arrays.read_array(path, variable)
        if matrix.dtype.kind not in "biuf" or matrix.ndim > 2:
            raise InputError(f"{path.name} does not hold a matrix of real numbers.")
        matrix = matrix.reshape(-1, 1) if matrix.ndim < 2 else matrix.T if transposed else matrix
        return MatrixSource(path.name, matrix)
    if suffix_of(path) not in _WORKBOOKS:
        with open_text(path, encoding) as file:
            head = list(itertools.islice(file, 20))
        if suffix_of(path) == ".arff" or is_arff(head):
            return read_arff(path, encoding)
        if suffix_of(path) in _SVMLIGHT or is_svmlight(head):
            return read_svmlight(path, encoding)
    table = read_table(path, sheet=sheet, header=False if transposed else header, encoding=encoding)
    return TableSource(_transposed(table, header) if transposed else table)


def _transposed(table: Table, header: bool | None) -> Table:
    """The table on its side. A first column of distinct words becomes the header."""
    cells, lines = table.cells.T, np.arange(1, table.width + 1)
    if header is None:
        words = table.numbers(0)[1] | (cells[0] == "")
        header = bool(words.all()) and cells[0, 0] not in cells[1:, 0].tolist()
    names = tuple(cells[0].tolist()) if header else None
    if header and table.width == 1:
        raise InputError(f"{table.source} has headings but no columns of data.")
    name = f"{table.source} (transposed)"
    return Table(name, names, cells[header:], lines[header:], table.notes, table.decimal)
