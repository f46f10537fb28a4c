"""Keeping the sound cells of a damaged store."""

import contextlib
import itertools
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mvbench.records import Level, Outcome, Predictions
from mvbench.store.database import FILE_NAME, Store, read_outcome, read_predictions
from mvbench.store.encoding import DECODING_ERRORS

_SMALLEST_ROW = 50  # Bytes. It bounds the search for rows in a table that cannot be walked.


def sound_cells(folder: Path) -> Iterator[tuple[str, Outcome, Predictions]]:
    """The key and result of each `ok` cell that can still be read whole. Nothing is written."""
    path = folder / FILE_NAME
    most = path.stat().st_size // _SMALLEST_ROW
    with contextlib.closing(sqlite3.connect(path)) as db:
        with contextlib.suppress(sqlite3.DatabaseError):
            db.execute("PRAGMA writable_schema = ON")  # Else a file that was cut is not opened.
        texts = dict(_readable_rows(db, "key, json FROM outcomes", most))
        blobs: dict[str, dict[Level, bytes]] = defaultdict(dict)
        # Format 1 has no columns for a condition.
        for key, *at, blob in _readable_rows(db, "* FROM predictions", most):
            blobs[key][Level(*at)] = blob
    for key, own in blobs.items():
        try:
            outcome = read_outcome(key, texts[key])
            predictions = read_predictions(outcome, own)
        except DECODING_ERRORS:
            continue
        if predictions is not None:
            yield key, outcome, predictions


def _readable_rows(db: sqlite3.Connection, selection: str, most: int) -> Iterator[Any]:
    """One row at a time, so that a bad page costs only its own."""
    at, failures = 0, 0
    while failures < most:
        try:
            query = f"SELECT rowid, {selection} WHERE rowid > ? ORDER BY rowid LIMIT 1"
            if not (row := db.execute(query, [at]).fetchone()):
                return
        except sqlite3.DatabaseError:
            at, failures = at + 1, failures + 1
            continue
        at = row[0] if at < row[0] <= at + most else at + 1  # A damaged number can be any.
        failures += at != row[0]
        yield row[1:]


def rebuild(folder: Path) -> Path:
    """Replace the store with one of its sound cells. Gives the place of the damaged file."""
    names = (folder / f"{FILE_NAME}.damaged-{number}" for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    shutil.copyfile(folder / FILE_NAME, kept)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".mvbench-rebuild-") as scratch:
        with Store(Path(scratch), create=True) as store:
            for cell in sound_cells(folder):
                store.put(*cell)
        for suffix in ("-wal", "-shm", "-journal"):  # SQLite would apply them to the new file.
            with contextlib.suppress(FileNotFoundError):
                (folder / f"{FILE_NAME}{suffix}").replace(f"{kept}{suffix}")
        store.path.replace(folder / FILE_NAME)
    return kept
