"""The SQLite file. Nothing outside this package touches SQLite."""

import contextlib
import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Self

import psutil
from pydantic import TypeAdapter

from mvbench.errors import DamagedStore, InputError, StoreError
from mvbench.records import UNALTERED, Cell, Level, Outcome, Predictions, Study
from mvbench.store.encoding import DECODING_ERRORS, check_seal, pack, seal, unpack

FILE_NAME = "results.db"
FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"mvbn")

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE study (json TEXT NOT NULL);
CREATE TABLE cells (
    dataset TEXT, learner TEXT, train_size TEXT, split INTEGER,
    train_rows INTEGER, test_rows INTEGER, key TEXT
);
CREATE TABLE outcomes (key TEXT PRIMARY KEY, status TEXT NOT NULL, json TEXT NOT NULL);
CREATE TABLE predictions (
    key TEXT, condition TEXT, level TEXT, arrays BLOB NOT NULL, PRIMARY KEY (key, condition, level)
);
COMMIT;
"""
# Format 1 had no conditions. A temporary view goes before the table of its name, and is not saved.
_FORMAT_1_AS_2 = """
PRAGMA temp_store = MEMORY;
CREATE TEMP VIEW predictions AS SELECT key, '' AS condition, '' AS level, arrays
FROM main.predictions;
"""
_STUDY, _OUTCOME = TypeAdapter(Study), TypeAdapter(Outcome)
_POOL = "pool:"
# A write-ahead log needs memory that all users of the file share, which these cannot offer.
_NETWORK_FILE_SYSTEMS = ("nfs", "lustre", "gpfs", "beegfs", "ceph", "panfs", "cifs", "smb", "afs")


class Store:
    """A results.db, open for reading or, with `create`, for writing. Use it in a `with`.

    Outcomes are kept by key until they are computed again, whichever suite is the current one.
    A file of an earlier format is read as it is, and migrated when it is opened for writing.
    """

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.path = folder / FILE_NAME
        if not create and not self.path.is_file():
            raise InputError(f"{folder}: no {FILE_NAME} here. Give the folder that a run wrote.")
        self._writing = create
        with self._guarded():
            self._db = sqlite3.connect(self.path, timeout=60)
            try:
                self._check_format()
            except BaseException:
                self._db.close()
                raise

    def _check_format(self) -> None:
        try:
            application, version, tables = self._db.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError) or self._was_a_store():
                raise
            raise InputError(f"{self.path} is damaged or not a store ({error}).") from None
        if (application, version, tables) == (0, 0, 0):  # New, or its run died before it began.
            if not self._writing:
                self._db.close()
                self._db = sqlite3.connect(":memory:")
            self._db.executescript(_SCHEMA)
        elif application != _APPLICATION_ID:
            raise InputError(f"{self.path} holds no results of mvbench. It was left untouched.")
        elif version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {version}, which is newer than this mvbench reads "
                f"({FORMAT_VERSION}). It was left untouched: upgrade mvbench to open it."
            )
        elif version == 1:
            self._db.executescript(_FORMAT_1_AS_2)
            if self._writing:
                self._migrate()
        if self._writing and _is_on_network(self.path):
            self._db.execute("PRAGMA journal_mode = DELETE")
        elif self._writing:
            # A commit then survives the death of the process without waiting for the disk.
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = NORMAL")

    def _migrate(self) -> None:
        """Copy all rows into a new file, which takes the old one's place once it is whole."""
        # This empties the write-ahead log, which SQLite would otherwise apply to the new file.
        self._db.execute("PRAGMA journal_mode = DELETE")
        old = self.path.resolve()
        draft = old.with_name(f".{old.name}.migrating")
        draft.unlink(missing_ok=True)
        try:
            with contextlib.closing(sqlite3.connect(draft)) as new:
                new.executescript(f"PRAGMA journal_mode = OFF; {_SCHEMA}")
                for table in ("study", "cells", "outcomes", "predictions"):
                    rows = self._db.execute(f"SELECT * FROM {table}")
                    places = ",".join("?" * len(rows.description))
                    new.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
                new.commit()
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            shutil.copymode(old, draft)
            self._db.close()
            draft.replace(old)
        finally:
            draft.unlink(missing_ok=True)
        self._db = sqlite3.connect(self.path, timeout=60)

    def _was_a_store(self) -> bool:
        with self.path.open("rb") as file:
            marked = int.from_bytes(file.read(72)[68:]) == _APPLICATION_ID
        return marked or self.path.with_name("manifest.json").is_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._writing:
            # Back to one file, which can be copied, or read from a read-only folder.
            with contextlib.suppress(sqlite3.Error):
                self._db.execute("PRAGMA busy_timeout = 0")
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            # Python's own error, on text that is not UTF-8, has no name.
            name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise self._damaged("its tables cannot be read") from None
            # SQLite reports a quota, and some full disks, as a plain I/O error.
            hint = ""
            if name == "SQLITE_IOERR_LOCK":
                hint = ". The file system gives no locks: choose a folder on a local disk."
            elif name.startswith("SQLITE_IOERR"):
                hint = ". Is the disk full, or a quota used up?"
            raise StoreError(f"{self.path}: {error}{hint}") from error

    @contextlib.contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            with self._guarded():
                yield
        except DamagedStore:
            raise
        except DECODING_ERRORS:
            raise self._damaged("a record cannot be read") from None

    def _damaged(self, cause: str) -> DamagedStore:
        return DamagedStore(
            f"{self.path} is damaged: {cause}. Run the suite into this folder again: that keeps "
            "the sound cells, and computes the rest."
        )

    def begin(self, study: Study, cells: Iterable[Cell], forget: Iterable[str] = ()) -> None:
        """Make this the current study. Drop all pools, and the outcomes with keys in `forget`."""
        keys, rows = [(key,) for key in forget], list(map(astuple, cells))
        text = seal(_STUDY.dump_json(study), repr(rows))
        with self._guarded(), self._db:
            self._db.execute("DELETE FROM study")
            self._db.execute("INSERT INTO study VALUES (?)", [text])
            self._db.execute("DELETE FROM cells")
            self._db.executemany("INSERT INTO cells VALUES (?,?,?,?,?,?,?)", rows)
            for table in ("outcomes", "predictions"):
                self._db.executemany(f"DELETE FROM {table} WHERE key = ?", keys)
                self._db.execute(f"DELETE FROM {table} WHERE key GLOB '{_POOL}*'")

    def put(self, key: str, outcome: Outcome, predictions: Predictions | None = None) -> None:
        """Store a finished cell, durably."""
        row = (key, outcome.status, seal(_OUTCOME.dump_json(outcome), key))
        with self._guarded(), self._db:
            self._db.execute("INSERT OR REPLACE INTO outcomes VALUES (?,?,?)", row)
            if predictions is not None:
                levels = {UNALTERED: predictions, **predictions.altered}
                rows = [(key, *at, pack(each)) for at, each in levels.items()]
                self._db.executemany("INSERT OR REPLACE INTO predictions VALUES (?,?,?,?)", rows)

    def put_pool(
        self, keys: Sequence[str], outcome: Outcome, predictions: Predictions, at: Level = UNALTERED
    ) -> None:
        """Store what the cells with these keys score together."""
        self.put(_pool_key(keys, at), outcome, predictions)

    def pool_keys(self) -> list[str]:
        """The keys under which pools are stored."""
        return [key for key in self.statuses() if key.startswith(_POOL)]

    def check_tables(self) -> None:
        """Raise DamagedStore if the tables are unsound. Records are checked as they are read."""
        with self._guarded():
            if self._db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise self._damaged("its tables cannot be read")

    def outcomes(self) -> Iterator[tuple[str, Outcome]]:
        """Every stored outcome with its key, once its predictions too have been found sound."""
        with self._decoding():
            for key, text in self._db.execute("SELECT key, json FROM outcomes"):
                outcome = read_outcome(key, text)
                read_predictions(outcome, self._blobs(key))
                yield key, outcome

    def outcome(self, key: str) -> Outcome:
        """The outcome with this key, which is `pending` if there is none."""
        with self._decoding():
            row = self._db.execute("SELECT json FROM outcomes WHERE key = ?", [key]).fetchone()
            return read_outcome(key, row[0]) if row else Outcome("pending")

    def result(self, key: str) -> tuple[Outcome, Predictions | None]:
        """A stored outcome and, if it is `ok`, its predictions under every condition."""
        outcome = self.outcome(key)
        with self._decoding():
            return outcome, read_predictions(outcome, self._blobs(key))

    def _blobs(self, key: str) -> dict[Level, bytes]:
        query = "SELECT condition, level, arrays FROM predictions WHERE key = ?"
        return {Level(*at): blob for *at, blob in self._db.execute(query, [key])}

    def statuses(self) -> dict[str, str]:
        """The status of every stored outcome, by key."""
        with self._guarded():
            return dict(self._db.execute("SELECT key, status FROM outcomes"))

    def study(self) -> Study | None:
        """The current study, or None if no run has begun."""
        with self._decoding():
            self._db.execute("BEGIN")  # A run may be replacing both tables.
            with self._db:
                row = self._db.execute("SELECT json FROM study").fetchone()
                cells = self._db.execute("SELECT * FROM cells ORDER BY rowid").fetchall()
            return _STUDY.validate_json(check_seal(row[0], repr(cells))) if row else None

    def checked_study(self) -> Study:
        """The current study, for a reader that needs sound tables and a run in them."""
        self.check_tables()
        if (study := self.study()) is None:
            raise InputError(f"{self.path} holds no run yet. Run a suite into this folder.")
        return study

    def cells(self) -> Iterator[tuple[Cell, Outcome]]:
        """The current study's cells, in order.

        Those with no outcome yet are `pending`, as are those that still have other metrics' scores.
        """
        query = (
            "SELECT cells.*, json FROM cells LEFT JOIN outcomes USING (key) ORDER BY cells.rowid"
        )
        study, pending = self.study(), Outcome("pending")
        with self._decoding():
            for *fields, text in self._db.execute(query):
                cell = Cell(*fields)
                outcome = pending if text is None else read_outcome(cell.key, text)
                stale = study and outcome.status == "ok" and outcome.scored_by != study.scored_by
                yield cell, pending if stale else outcome

    def predictions(self, key: str, at: Level = UNALTERED) -> Predictions:
        """The test rows of the cell with this key, under a condition where it is `ok`."""
        query = "SELECT arrays FROM predictions WHERE key = ? AND condition = ? AND level = ?"
        with self._decoding():
            return unpack(self._db.execute(query, [key, *at]).fetchone()[0])

    def pool(
        self, keys: Sequence[str], at: Level = UNALTERED
    ) -> tuple[Outcome, Predictions] | None:
        """What the cells with these keys score together, if a run has stored it."""
        key = _pool_key(keys, at)
        outcome = self.outcome(key)
        return (outcome, self.predictions(key)) if outcome.status == "ok" else None


def read_outcome(key: str, text: str) -> Outcome:
    """The outcome that is stored as `text` under `key`."""
    return _OUTCOME.validate_json(check_seal(text, key))


def read_predictions(outcome: Outcome, blobs: Mapping[Level, bytes]) -> Predictions | None:
    """The predictions that go with an outcome. A KeyError says that some are lost."""
    if outcome.status != "ok":
        return None
    altered = {each.at: unpack(blobs[each.at]) for each in outcome.altered if each.status == "ok"}
    unaltered = unpack(blobs[UNALTERED])
    return replace(unaltered, altered=altered) if altered else unaltered


def _pool_key(keys: Sequence[str], at: Level) -> str:
    words = keys if at == UNALTERED else [*keys, ascii(tuple(at))]
    return _POOL + hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]


def _is_on_network(path: Path) -> bool:
    path = path.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    if not mounts:
        return path.drive.startswith("\\\\")  # A share on Windows.
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint))
    kind = mount.fstype.lower()
    return kind.startswith((*_NETWORK_FILE_SYSTEMS, "fuse.")) or "remote" in mount.opts.split(",")
