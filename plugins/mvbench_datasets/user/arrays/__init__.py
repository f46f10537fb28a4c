"""MAT, NPZ, NPY, HDF5, AnnData and R files: their variables, and which are views and labels."""

from .bundle import Bundle
from .end_columns import drop_label_columns, drop_same_columns
from .files import SUFFIXES, read_array, read_variables
from .labels import as_label_vector
from .pairs import paired_keys, twin
from .reading import KEYS, read_bundle, variables_in
from .values import all_missing
from .variables import Variables

__all__ = [
    "KEYS", "SUFFIXES", "Bundle", "Variables", "all_missing", "as_label_vector",
    "drop_label_columns", "drop_same_columns", "paired_keys", "read_array", "read_bundle",
    "read_variables", "twin", "variables_in",
]  # fmt: skip
