"""version-1/results.db was written by a real run. It stands for users' stores: never remake it."""

import shutil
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
    assert (rows.labels == rows.predicted).mean() == pytest.approx(outcome.scores["accuracy"])


def test_a_version_1_store_reports(old, cli):
    assert cli("report", old).status == 0
    assert "exited with status 3" in (old / "report.md").read_text()
