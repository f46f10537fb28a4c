"""The paper suite's fit time with our solvers against cvxopt. Target: at least 10 times lower.

python benchmarks/paper_fit_time.py [--repeats 10]
"""

import argparse
import sys
import tempfile

import pandas as pd

import mvbench
from mvbench.suite.lookup import find_suite
from mvbench.suite.source import read_yaml

TARGET = 10


def run_paper(solver: str, repeats: int) -> pd.DataFrame:
    suite, _ = read_yaml(find_suite("paper"))
    suite["protocol"]["split"]["params"]["repeats"] = repeats
    for learner in suite["learners"]:
        learner["params"] = {"solver": solver}
    with tempfile.TemporaryDirectory() as folder:
        return mvbench.run(suite, folder).scores.query("status == 'ok'")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10, help="splits of each data set")
    repeats = parser.parse_args().repeats
    runs = {solver: run_paper(solver, repeats) for solver in ("auto", "cvxopt")}
    table = pd.DataFrame({s: r.groupby("learner").fit_seconds.sum() for s, r in runs.items()})
    table.loc["all"] = table.sum()
    table["ratio"] = table["cvxopt"] / table["auto"]
    print(f"Fit seconds over {len(runs['auto'])} cells\n{table.round(2)}")
    same = (runs["auto"].accuracy == runs["cvxopt"].accuracy).sum()
    print(f"Cells with the same accuracy under both solvers: {same}")
    met = table.ratio["all"] >= TARGET
    print(f"At least {TARGET} times lower: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
