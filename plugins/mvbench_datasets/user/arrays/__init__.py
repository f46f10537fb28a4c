"""MAT, NPZ and NPY files: their variables, and which of them are views and labels."""

from .bundle import Bundle, read_bundle
from .files import SUFFIXES, read_array
from .labels import as_label_vector

__all__ = ["SUFFIXES", "Bundle", "as_label_vector", "read_array", "read_bundle"]
