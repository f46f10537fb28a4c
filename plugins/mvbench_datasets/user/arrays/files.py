"""Opening a file: its format is told from its first bytes, and any failure becomes a message."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mvbench import InputError

from .annotated import LIBRARIES, read_annotated
from .hdf5 import PLAIN_SUFFIXES, read_hdf5
from .mat import read_mat
from .npz import read_npy, read_npz
from .r_data import R_SUFFIXES, as_values, read_r
from .values import Damaged, Named
from .variables import Variables, is_array

SUFFIXES = (".mat", ".npz", ".npy", *PLAIN_SUFFIXES, *LIBRARIES, *R_SUFFIXES)
_HDF5 = b"\x89HDF"
_TEXT_FILES = {
    b"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with `git lfs pull`.",
    (b"<!doctype", b"<html"): "a web page, not the data. Download the raw file.",
    (b"# created by octave", b"# name:"): "in Octave's text format. Save it with `save -v7`.",
}


def read_variables(path: str | Path) -> Variables:
    """Everything that the file holds."""
    path = Path(path)
    if path.suffix.lower() in R_SUFFIXES:
        named: list[Named] = []
        return Variables(path, as_values(read_r_objects(path), named), 1, None, named)
    start = _first_bytes(path)
    read_numpy = read_npz if start[:2] == b"PK" else read_npy if start[1:6] == b"NUMPY" else None
    suffix, annotations = path.suffix.lower(), None
    with _blaming(path):
        if suffix in LIBRARIES:
            values, annotations = read_annotated(path)
        else:
            values = read_numpy(path) if read_numpy else _read_mat(path, start)
    from_zero = read_numpy or annotations or (suffix in PLAIN_SUFFIXES and start[:6] != b"MATLAB")
    return Variables(path, values, 0 if from_zero else 1, annotations)


def read_r_objects(path: Path) -> dict[str, Any]:
    """The objects in an R file, with their data frames and names."""
    _first_bytes(path)
    with _blaming(path):
        return read_r(path)


def _first_bytes(path: Path) -> bytes:
    """How the file begins. Raises if it is text that stands in the place of the data."""
    try:
        with path.open("rb") as stream:
            start = stream.read(520)
    except OSError as error:
        raise InputError(f"{path}: cannot be opened: {error.strerror}.") from None
    for beginning, what in _TEXT_FILES.items():
        if start.lstrip().lower().startswith(beginning):  # type: ignore[arg-type]
            raise InputError(f"{path}: the file is {what}")
    return start


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception as error:  # Given bad bytes, the libraries raise errors of every kind.
        cause = str(error).rstrip(".") or type(error).__name__
        raise InputError(
            f"{path}: the file is damaged ({cause}). Download it or save it again."
        ) from None


def read_array(path: str | Path, variable: str | None = None) -> Any:
    """The file's one matrix or vector, or the one named `variable`, as it is stored."""
    if Path(path).suffix.lower() in LIBRARIES:
        raise InputError(
            f"{path}: an AnnData or MuData file is read as 'path' alone, so that obs_names match "
            "its rows. Put the views in one file: mudata.MuData({NAME: adata, ...}).write(FILE)."
        )
    variables = read_variables(path)
    if variable is not None:
        return variables.array(variable, "variable")
    arrays = [each for each in variables.leaves.values() if is_array(each)]
    found = [each for each in arrays if max(each.shape, default=0) > 1 and 0 not in each.shape]
    if len(found) == 1:
        return found[0]
    if not found:
        raise variables.error("it holds no matrix or vector.")
    raise variables.error(f"it holds {len(found)} arrays. Name the variable to read.")


def _read_mat(path: Path, start: bytes) -> dict[str, Any]:
    if _HDF5 in (start[:4], start[512:516]):
        return read_hdf5(path)
    is_version_4 = 0 in start[:4] and path.suffix.lower() == ".mat"
    if is_version_4 or start[124:128] in (b"\x00\x01IM", b"\x01\x00MI"):
        return read_mat(path)
    raise Damaged(
        "it does not begin as a MAT, NPZ, NPY or HDF5 file does" if start else "it is empty"
    )
