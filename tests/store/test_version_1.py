"""version-1/results.db was written by a real run. It stands for users' stores: never remake it."""

import contextlib
import itertools
import os
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from mvbench.store.database import Store


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "old")


def test_a_version_1_store_opens_whole(old):
    with Store(old) as store:
        study, cells = store.study(), list(store.cells())
        cell, outcome = cells[0]
        rows = store.predictions(cell.key)
    assert [(each.name, each.rows) for each in study.datasets] == [("ionosphere", 351)]
    assert [each.name for each in study.learners] == ["logistic", "exits", "picky"]
    assert [outcome.status for _, outcome in cells] == ["ok", "failed", "skipped"]
    assert len(rows.rows) == cell.test_rows
    assert (rows.arrays["labels"] == rows.arrays["predicted"]).mean() == pytest.approx(
        outcome.scores["accuracy"]
    )


def test_a_version_1_store_reports(old, cli):
    assert cli("report", old).status == 0
    assert "exited with status 3" in (old / "report.md").read_text()


def contents(folder):
    with Store(folder) as store:
        cells = list(store.cells())
        return store.study(), cells, store.predictions(cells[0][0].key).arrays["predicted"].tolist()


def version(folder):
    with contextlib.closing(sqlite3.connect(folder / "results.db")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_reading_leaves_the_file_and_writing_migrates_it_whole(old):
    file = (old / "results.db").read_bytes()
    before = contents(old)
    assert (old / "results.db").read_bytes() == file
    with Store(old, create=True):
        pass
    assert version(old) == 2
    assert contents(old) == before


def migrate_and_die(folder, lines):
    """Exits without cleaning up, as a kill does, after this many lines of the migration."""

    def count(frame, event, _):
        nonlocal lines
        if (lines := lines - (event == "line")) < 0:
            os._exit(9)
        return count

    sys.settrace(lambda frame, *_: count if frame.f_code.co_name == "_migrate" else None)
    with Store(folder, create=True):
        os._exit(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_line_of_the_migration_loses_nothing(old, tmp_path):
    before, versions = contents(old), set()
    for lines in itertools.count():
        folder = shutil.copytree(old, tmp_path / str(lines))
        if not (child := os.fork()):
            migrate_and_die(folder, lines)
        if not os.waitpid(child, 0)[1]:
            break
        assert contents(folder) == before
        versions.add(version(folder))
        with Store(folder, create=True):
            pass
        assert contents(folder) == before
        assert [file.name for file in folder.iterdir()] == ["results.db"]
    assert versions == {1, 2}
