import errno
import fcntl
import shutil
import sqlite3
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

import mvbench
from mvbench import InputError
from mvbench.planning.pending import Stored
from mvbench.store.database import Store


@pytest.fixture
def suite(toys):
    protocol = {"split": {"use": "random", "params": {"repeats": 12}}, "tune": "none"}
    return {"plugins": [toys], "protocol": protocol, "datasets": ["blobs"], "learners": ["knn"]}


def scores(results):
    return results.scores.drop(columns="fit_seconds")


def test_damage_is_never_a_score_and_a_rerun_keeps_what_is_sound(run_here, suite, tmp_path):
    expected = scores(run_here(suite))
    whole = (tmp_path / "out" / "results.db").read_bytes()
    digit = whole.index(b'"accuracy":0.') + 13
    damaged = [whole[:-100], whole[:digit] + bytes([whole[digit] ^ 1]) + whole[digit + 1 :]]
    for at in range(0, len(whole), 512):
        damaged.append(whole[:at] + bytes(512) + whole[at + 512 :])
    noticed = {}
    for number, content in enumerate(damaged):
        (tmp_path / "out" / "results.db").write_bytes(content)
        try:
            pd.testing.assert_frame_equal(scores(mvbench.load_results(tmp_path / "out")), expected)
        except InputError as error:
            assert "is damaged" in str(error)
            noticed[number] = len(Stored.read(tmp_path / "out").statuses)
    assert noticed[1] == 11
    assert 0 < noticed[0] < 12
    for number in [0, 1, *list(noticed)[2::4]]:
        folder = shutil.copytree(tmp_path / "out", tmp_path / f"copy-{number}")
        (folder / "results.db").write_bytes(damaged[number])
        pd.testing.assert_frame_equal(scores(run_here(suite, folder.name)), expected)
        assert (folder / "results.db.damaged-1").read_bytes() == damaged[number]


@pytest.mark.parametrize(
    ("kind", "mode"), [("ext4", "wal"), ("nfs4", "delete"), ("lustre", "delete")]
)
def test_a_network_file_system_gets_a_rollback_journal(tmp_path, monkeypatch, kind, mode):
    mounts = [("/", "nfs"), (str(tmp_path.resolve()), kind), (f"{tmp_path.resolve()}-other", "xfs")]
    partitions = [SimpleNamespace(mountpoint=at, fstype=own, opts="rw") for at, own in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: partitions)
    with Store(tmp_path, create=True) as store:
        other = sqlite3.connect(store.path)
        assert other.execute("PRAGMA journal_mode").fetchone() == (mode,)
        other.close()


def test_a_file_system_without_locks_is_not_taken_for_another_run(run_here, suite, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(InputError, match=r"gives no locks \(No locks available\)"):
        run_here(suite)
