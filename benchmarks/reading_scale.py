"""Whether ten times the rows take about ten times the time and memory to read.

Run `python benchmarks/reading_scale.py`. Time is the least processor time of three readings;
memory is the peak that tracemalloc sees in a fourth. The exit status is 1 if a target is missed.
"""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from mvbench_datasets.user.loading import load_file

ROWS = {"csv": 2000, "xlsx": 300, "arff": 2000, "svm": 2000, "mat": 20_000, "npz": 20_000}
WIDTH = 12
MOST = 15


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
    seconds = []
    for _ in range(3):
        start = time.process_time()
        read = len(load_file(path=path))
        seconds.append(time.process_time() - start)
        if read != rows:
            raise RuntimeError(f"{path.name}: read {read} of {rows} rows")
    tracemalloc.start()
    load_file(path=path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak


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
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
