"""`Provenance`: where a data set came from, and what its loader has to say of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mvbench.data.views import Views


@dataclass(frozen=True, eq=False, kw_only=True)
class Provenance:
    """The keywords of a `Dataset` that reach messages and reports, and never a fit.

    Attributes
    ----------
    notes : sentences for the reader of a report, such as how a file was read.
    checksums : the SHA-256 of each source file, by name.
    gaps : for each view with missing or infinite values, a message that locates them in the
        source and gives the remedy. A run stops with it if they would reach a learner.
    reading : what the loader found out for itself, as the parameters that would have told it.
    ungrouped : if rows seem to come in groups that `groups` does not give, a message with the
        evidence and the remedy. Reports treat it as a leak.
    part : which part of its files this is, such as a sheet, if they may hold unrelated data sets.
        Data sets with the same files and part count once in a ranking.
    warnings : what must be known before its scores are read. Reports open with these.
    unranked : why rankings across data sets leave it out, if they do.
    reader : for `Model.read`, a function from a path and parameters to the views of new rows, a
        dict with the column that names them, and their `gaps`.
    """

    notes: tuple[str, ...] = ()
    checksums: Mapping[str, str] = field(default_factory=dict)
    gaps: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    ungrouped: str = ""
    part: str = ""
    warnings: tuple[str, ...] = ()
    unranked: str = ""
    reader: Callable[..., tuple[Views, Mapping[str, Any], Mapping[str, str]]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A worker reads no new rows, and so need not import the plugin that does."""
        return {**vars(self), "reader": None}
