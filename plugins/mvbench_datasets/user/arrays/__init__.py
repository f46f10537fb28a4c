"""MAT, NPZ, NPY, HDF5 and AnnData files: their variables, and which are views and labels."""

from .bundle import Bundle
from .files import SUFFIXES, read_array, read_variables
from .labels import as_label_vector
from .pairs import paired_keys, twin
from .reading import KEYS, read_bundle, variables_in
from .variables import Variables

__all__ = [
    "KEYS", "SUFFIXES", "Bundle", "Variables", "as_label_vector", "paired_keys", "read_array",
    "read_bundle", "read_variables", "twin", "variables_in",
]  # fmt: skip
