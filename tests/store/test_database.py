import sqlite3

import numpy as np
import pytest

from mvbench import InputError
from mvbench.records import Outcome, Predictions
from mvbench.store.database import Store


def test_predictions_come_back_as_they_were_stored(tmp_path):
    stored = Predictions(
        rows=np.array([4, 9]),
        ids=np.array(["it's", "é\n"]),
        groups=np.array([0, 0]),
        classes=np.array(["a", "b"]),
        arrays={
            "labels": np.array([1, 0]),
            "scores": np.array([[-np.inf, 1], [2, 3]], dtype=np.float32).T,
            "of another task": np.array([0.5, 1.5]),
        },
        row_values={"odd\nname": np.array([1.0, 0.0])},
    )
    with Store(tmp_path, create=True) as store:
        store.put("key", Outcome("ok"), stored)
    with Store(tmp_path) as store:
        np.testing.assert_equal(vars(store.predictions("key")), vars(stored))
    assert [path.name for path in tmp_path.iterdir()] == ["results.db"]


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 99", "format 99.*newer"),
        ("PRAGMA application_id = 0", "no results of mvbench"),
        (None, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_to_read_is_refused_untouched(tmp_path, create, change, message):
    path = tmp_path / "results.db"
    if change:
        with Store(tmp_path, create=True):
            pass
        connection = sqlite3.connect(path)
        connection.execute(change)
        connection.close()
    else:
        path.write_text("not a database" * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        Store(tmp_path, create=create)
    assert path.read_bytes() == before


def test_the_empty_file_of_a_run_killed_at_once_reads_as_an_empty_store(tmp_path):
    (tmp_path / "results.db").touch()
    with Store(tmp_path) as store:
        assert (store.study(), store.statuses()) == (None, {})
    assert (tmp_path / "results.db").read_bytes() == b""
