import numpy as np
import pandas as pd


def test_the_printed_entry_can_be_pasted_into_a_suite(cli, write, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["no", "1e3", "c"])
    frame.assign(kind=["x", "y"] * 15).to_csv(tmp_path / "mine.csv")
    run = cli("inspect", "mine.csv", "--param", "views={a: [no, '1e3'], b: [c]}")
    assert run.status == 0
    assert "30 rows, 2 classes" in run.out
    write("s.yaml", run.out[run.out.index("datasets:") :] + "learners: [mvmed]\n")
    assert cli("run", "s.yaml", "--dry-run").status == 0


def test_a_plugins_exception_is_shown_with_its_name(cli, toys):
    run = cli("inspect", "blobs", "--plugin", toys, "--param", "flaw=raises")
    assert run.status == 1
    assert "in plugin 'toy_plugin.py'" in run.err
