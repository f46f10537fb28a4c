"""Whether reading grows in step with the rows, and keeps up with NumPy on a very wide table.

Run `python benchmarks/reading_scale.py`. Time is the least processor time of three readings;
memory is the peak that tracemalloc sees in another. pandas reads a wide table only once. The
exit status is 1 if a target is missed.
"""

import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

import mvbench
from mvbench_datasets.user.loading import load_file

ROWS = {"csv": 2000, "xlsx": 300, "arff": 2000, "svm": 2000, "mat": 20_000, "npz": 20_000}
WIDTH = 12
MOST = 15
WIDE_SHAPE = (100, 200_000)
WIDE_MOST = 3


def write(path: Path, rows: int) -> None:
    """Save random features and labels in the format of the path's suffix."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(rows, WIDTH)).round(6), rng.integers(3, size=rows)
    table = pd.DataFrame(X).add_prefix("f").assign(label=y)
    match path.suffix:
        case ".csv":
            table.to_csv(path, index=False)
        case ".xlsx":
            table.to_excel(path, index=False)
        case ".arff":
            head = "".join(f"@attribute {name} real\n" for name in table.columns)
            path.write_text(f"{head}@data\n{table.to_csv(index=False, header=False)}")
        case ".svm":
            dump_svmlight_file(X, y, str(path))
        case ".mat":
            savemat(path, {"X": X, "y": y})
        case ".npz":
            np.savez(path, X=X, y=y)


def measure(path: Path, rows: int) -> tuple[float, int]:
    """The seconds and the peak bytes that reading so many rows takes."""
    write(path, rows)
    if (read := len(load_file(path=path))) != rows:
        raise RuntimeError(f"{path.name}: read {read} of {rows} rows")
    seconds = seconds_of(lambda: load_file(path=path))
    tracemalloc.start()
    load_file(path=path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def seconds_of(read: Callable[[], object], repeat: int = 3) -> float:
    """The least processor time of some calls."""
    return min(timeit.repeat(read, timer=time.process_time, repeat=repeat, number=1))


def wide_table_keeps_up(path: Path, name: str, X: np.ndarray, spelling: str) -> bool:
    """Print the time for a CSV with a header and labels, against the faster of NumPy and pandas."""
    header = ",".join([*(f"f{at}" for at in range(X.shape[1])), "label"])
    table = np.column_stack([X, np.arange(len(X)) % 2])
    np.savetxt(path, table, spelling, ",", header=header, comments="")
    ours = seconds_of(lambda: mvbench.load_dataset("file", path=path))
    numpy = seconds_of(lambda: np.loadtxt(path, delimiter=",", skiprows=1))
    pandas = seconds_of(lambda: pd.read_csv(path), repeat=1)
    ratio = ours / min(numpy, pandas)
    print(
        f"{name:9} {ours:5.2f} s  loadtxt {numpy:5.2f} s  read_csv {pandas:5.2f} s  "
        f"time x{ratio:4.1f}  {'met' if ratio <= WIDE_MOST else 'missed'}"
    )
    return ratio <= WIDE_MOST


def main() -> int:
    """Print each format's ratios."""
    missed = False
    print(f"Ten times the rows; target: at most {MOST} times the time and the memory.")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, rows in ROWS.items():
            small, large = (measure(Path(folder, f"t.{suffix}"), n) for n in (rows, 10 * rows))
            slower, bigger = np.divide(large, small)
            met = max(slower, bigger) <= MOST
            missed |= not met
            print(
                f"{suffix:5} {10 * rows:7,} rows in {large[0]:5.2f} s  time x{slower:4.1f}  "
                f"memory x{bigger:4.1f}  {'met' if met else 'missed'}"
            )
        rows, width = WIDE_SHAPE
        print(f"A CSV of {rows} x {width:,}; target: at most {WIDE_MOST} times the faster library.")
        rng, path = np.random.default_rng(0), Path(folder, "wide.csv")
        missed |= not wide_table_keeps_up(path, "decimals", rng.normal(size=WIDE_SHAPE), "%.4f")
        missed |= not wide_table_keeps_up(path, "genotypes", rng.integers(3, size=WIDE_SHAPE), "%d")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
