import h5py
import numpy as np
import pytest
from scipy import io, sparse


def for_scipy(value):
    """A list is a row of cells, a tuple a column of cells, and a dict a struct."""
    if isinstance(value, dict):
        return {name: for_scipy(each) for name, each in value.items()}
    if not isinstance(value, list | tuple):
        return value
    cells = np.empty(len(value), dtype=object)
    for position, each in enumerate(value):
        cells[position] = for_scipy(each)
    return cells[None, :] if isinstance(value, list) else cells[:, None]


def put_hdf5(group, name, value):
    if isinstance(value, dict):
        node, kind = group.create_group(name), "struct"
        for field, each in value.items():
            put_hdf5(node, field, each)
    elif isinstance(value, list | tuple):
        store = group.file.require_group("#refs#")
        refs = [put_hdf5(store.create_group(str(len(store))), "a", each).ref for each in value]
        cells = np.array([refs], dtype=h5py.ref_dtype)
        node = group.create_dataset(name, data=cells.T if isinstance(value, list) else cells)
        kind = "cell"
    elif sparse.issparse(value):
        node, kind, value = group.create_group(name), "double", sparse.csc_array(value)
        node.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
        node["jc"] = value.indptr.astype("u8")
        if value.nnz:
            node["data"], node["ir"] = value.data, value.indices.astype("u8")
    else:
        array, kind = np.atleast_2d(value), "double"
        if array.dtype.kind == "U":
            width = max(map(len, array.flat))
            codes = [[ord(letter) for letter in row.ljust(width)] for row in array.flat]
            array, kind = np.array(codes, dtype="u2"), "char"
        elif array.dtype == bool:
            array, kind = array.astype("u1"), "logical"
        node = group.create_dataset(name, data=array.T if array.size else np.zeros(2, "u8"))
        if not array.size:
            node.attrs["MATLAB_empty"] = np.uint8(1)
    node.attrs["MATLAB_class"] = np.bytes_(kind)
    return node


@pytest.fixture
def save(tmp_path):
    """Saves variables as v4, v6, v7, v7.3, npz or compressed npz, and gives the path."""

    def save(form="v7", **variables):
        path = tmp_path / ("saved.npz" if "npz" in form else "saved.mat")
        if "npz" in form:
            (np.savez if form == "npz" else np.savez_compressed)(path, **variables)
        elif form == "v7.3":
            with h5py.File(path, "w", userblock_size=512) as file:
                for name, value in variables.items():
                    put_hdf5(file, name, value)
        else:
            version = "4" if form == "v4" else "5"
            io.savemat(path, for_scipy(variables), format=version, do_compression=form == "v7")
        return path

    return save
