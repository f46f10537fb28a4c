"""AnnData (.h5ad) and MuData (.h5mu) files, read by their own libraries, as variables."""

import importlib.util
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mvbench import InputError, Unsuitable

from .child import read_in_child
from .values import Annotations, Budget, Unreadable, compressed_columns

LIBRARIES = {".h5ad": "anndata", ".h5mu": "mudata"}
IDS = "obs_names"


def read_annotated(path: Path) -> tuple[dict[str, Any], Annotations]:
    """The matrices and the columns of `obs`, all in the order of the observations."""
    if not importlib.util.find_spec(library := LIBRARIES[path.suffix.lower()]):
        raise Unsuitable(f"reading it needs {library}: pip install 'mvbench[formats]'")
    return read_in_child(__name__, "contents", path.absolute())


def contents(path: str | Path) -> tuple[dict[str, Any], Annotations]:
    """What the child process computes."""
    is_multimodal = Path(path).suffix.lower() == ".h5mu"
    _check_storage(path, is_multimodal)
    library = importlib.import_module(LIBRARIES[Path(path).suffix.lower()])
    data = library.read_h5mu(path) if is_multimodal else library.read_h5ad(path)
    if is_multimodal and data.axis == 1:
        raise InputError(
            "its modalities share variables and not observations (axis=1), so they are no views. "
            "Join them with anndata.concat."
        )
    found = _Contents(data.obs_names)
    modalities = dict(data.mod) if is_multimodal else {"X": data}
    for name, each in modalities.items():
        found.add_modality(name, each, f"{name}:" if is_multimodal else "")
    if is_multimodal:
        # MuData keeps a mask for each modality in `obsm`, and may copy their columns to `obs`.
        everywhere = np.arange(data.n_obs)
        for name in sorted(data.obsm.keys() - modalities.keys()):
            found.add_matrix(name, "obsm", data.obsm[name], None, everywhere)
        for name in [each for each in data.obs if each not in found.annotations.observed]:
            found.add_column(name, data.obs[name], everywhere)
        found.merge_columns(list(modalities))
    return found.values, found.annotations


def _check_storage(path: str | Path, is_multimodal: bool) -> None:
    """Refuse from the headers what is too large, of another kind, or kept in other files."""
    import h5py

    budget = Budget()
    with h5py.File(path, "r", locking=False) as file:
        links: list[str] = []
        file.visit_links(links.append)
        for name in links:
            node = file[name] if isinstance(file.get(name, getlink=True), h5py.HardLink) else None
            is_array = isinstance(node, h5py.Dataset)
            if node is None or (is_array and (node.external or node.is_virtual)):
                raise InputError(f"'{name}' links to data kept elsewhere. Save it in the file.")
            if is_array:
                budget.spend(float(np.prod(node.shape or (), dtype=float)) * node.dtype.itemsize)
        if "obs" not in file or ("mod" in file) != is_multimodal:
            raise InputError(
                "its content does not fit its name. AnnData is read as .h5ad, MuData as .h5mu, "
                "and other HDF5 files as .h5."
            )


def _are_too_long(numbers: np.ndarray) -> bool:
    """Whether some have more digits than a float holds."""
    return bool((abs(numbers[np.isfinite(numbers)] * 1.0) >= 2**53).any())


def _decoded(values: Any) -> list[Any]:
    """The values of a column or an index. Some writers store text as bytes."""
    return [
        each.decode(errors="replace") if isinstance(each, bytes) else each
        for each in values.tolist()
    ]


class _Contents:
    """Gathers variables. In its methods, `rows` has each observation's stored row, or -1."""

    def __init__(self, names: Any) -> None:
        self.names = names
        self.values: dict[str, Any] = {IDS: np.array(_decoded(names), dtype=str)}
        self.annotations = Annotations(ids=IDS if names.is_unique else None)

    def add_modality(self, name: str, data: Any, prefix: str) -> None:
        rows = np.arange(data.n_obs)
        if not data.obs_names.equals(self.names):
            if not (data.obs_names.is_unique and self.names.is_unique):
                raise InputError(
                    f"obs_names repeat, so the rows of '{name}' cannot be matched to the other "
                    "modalities'. Give each observation a name of its own."
                )
            rows = data.obs_names.get_indexer(self.names)
            if (rows >= 0).sum() < data.n_obs:
                raise InputError(
                    f"'{name}' has observations that obs lacks. Call update(), and save it again."
                )
        if data.X is not None:
            self.annotations.views.append(
                self.add_matrix(name, "mod", data.X, data.var_names, rows)
            )
        for key in data.obs:
            self.add_column(f"{prefix}{key}", data.obs[key], rows)
        for key in filter(None, data.layers):
            self.add_matrix(prefix + key, "layers", data.layers[key], data.var_names, rows)
        for key in data.obsm:
            self.add_matrix(prefix + key, "obsm", data.obsm[key], None, rows)

    def add_matrix(self, name: str, part: str, matrix: Any, columns: Any, rows: np.ndarray) -> str:
        if hasattr(matrix, "columns"):
            text_columns = [key for key, dtype in matrix.dtypes.items() if dtype.kind not in "biuf"]
            if text_columns:
                self.values[self._unused_name(name, part)] = Unreadable(
                    f"a table whose column '{text_columns[0]}' is not numbers",
                    "Encode it with pandas.get_dummies, or drop the column.",
                )
                return name
            matrix, columns = matrix.to_numpy(float, na_value=np.nan), matrix.columns
        if getattr(matrix, "ndim", 0) != 2 or matrix.dtype.kind not in "biuf":
            return name
        if sparse.issparse(matrix):
            by_rows = matrix.format == "csr"
            stored = matrix.T if by_rows else matrix
            matrix = compressed_columns(stored.data, stored.indices, stored.indptr, stored.shape)
            matrix = matrix.T if by_rows else matrix.tocsr()
        name = self._unused_name(name, part)
        if (rows < 0).any():
            self.annotations.present[name] = rows >= 0
            zeros, stack = np.zeros((1, matrix.shape[1]), matrix.dtype), np.vstack
            if sparse.issparse(matrix):
                zeros, stack = sparse.csr_array(zeros), sparse.vstack
            matrix = stack([matrix, zeros])
        in_order = np.array_equal(rows, np.arange(matrix.shape[0]))
        self.values[name] = matrix if in_order else matrix[rows]
        if columns is not None:
            self.annotations.columns[name] = list(map(str, _decoded(columns)))
        return name

    def add_column(self, name: str, column: Any, rows: np.ndarray) -> None:
        values, known = np.asarray(_decoded(column.dropna())), column.notna().to_numpy()
        is_text = values.dtype.kind not in "biuf" or _are_too_long(values)
        cells = np.full(len(known) + 1, "" if is_text else np.nan, dtype=object)
        cells[np.flatnonzero(known)] = values
        name = self._unused_name(name, "obs")
        self.values[name] = cells[rows].astype(str if is_text else float)
        self.annotations.observed.append(name)

    def merge_columns(self, modalities: list[str]) -> None:
        """Offer the modalities' columns without their prefix too, wherever they agree."""
        by_name: dict[str, list[np.ndarray]] = {}
        for name in self.annotations.observed:
            modality, _, bare = name.partition(":")
            if modality in modalities and bare and bare not in self.values:
                by_name.setdefault(bare, []).append(self.values[name])
        for name, columns in by_name.items():
            if len({each.dtype.kind for each in columns}) > 1:
                continue
            table = np.stack(columns)
            known = table != "" if table.dtype.kind == "U" else table == table
            merged = table[known.argmax(axis=0), np.arange(table.shape[1])]
            if ((table == merged) | ~known).all():
                self.values[name] = merged
                self.annotations.observed.append(name)

    def _unused_name(self, name: str, part: str) -> str:
        return f"{part}/{name}" if name in self.values else name
