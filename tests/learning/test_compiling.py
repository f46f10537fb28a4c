import os
import subprocess
import sys

PROGRAM = "from fast.outer import twice; print(twice(), sum(twice.stats.cache_hits.values()))"


def test_the_cache_outlives_an_unwritable_package_and_notices_an_edited_callee(write, tmp_path):
    header = "from mvbench.learning import compiled\n"
    write(
        "fast/outer.py", header + "from fast.inner import one\ntwice = compiled(lambda: 2 * one())"
    )
    # Files where the folders would go, since permissions do not stop root.
    write("fast/__pycache__", "")
    home = write("home", "")
    (tmp_path / "tmp").mkdir()
    env = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "TMPDIR": tmp_path / "tmp"}
    env.pop("NUMBA_CACHE_DIR", None)

    def result_and_cache_hits(one):
        write("fast/inner.py", header + f"one = compiled(lambda: {one})")
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    assert [result_and_cache_hits(one) for one in (1, 1, 5)] == [
        ["2", "0"],
        ["2", "1"],
        ["10", "0"],
    ]
