"""The fit time of kernel-stack beside a tuned svm, on the benchmark. Target: at most twice as long.

    python benchmarks/kernel_stack_speed.py [--datasets mfeat cora]

Both run as in benchmark.yaml, in one run on one core, in processor seconds. No score is printed.
"""

import argparse
import sys
import tempfile

import mvbench
from mvbench.suite.lookup import find_suite
from mvbench.suite.source import read_yaml

TARGET = 2
LEARNERS = ("kernel-stack", "svm")


def main() -> int:
    suite, _ = read_yaml(find_suite("benchmark"))
    names = [entry["use"] for entry in suite["datasets"]]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--datasets", nargs="+", default=names, choices=names)
    chosen = parser.parse_args().datasets
    suite["datasets"] = [entry for entry in suite["datasets"] if entry["use"] in chosen]
    suite["learners"] = [
        entry
        for entry in suite["learners"]
        if isinstance(entry, dict) and entry.get("name", entry["use"]) in LEARNERS
    ]
    del suite["compare"], suite["protocol"]["conditions"]
    suite["protocol"]["metrics"] = ["accuracy"]
    with tempfile.TemporaryDirectory() as folder:
        scores = mvbench.run(suite, folder, jobs=1).scores
    table = scores.pivot_table("fit_seconds", index="dataset", columns="learner")
    table.loc["mean"] = table.mean()
    table["ratio"] = table["kernel-stack"] / table["svm"]
    print(f"Mean fit seconds of a split\n{table.round(2)}")
    met = (scores.status == "ok").all() and table.ratio["mean"] <= TARGET
    print(f"At most {TARGET} times as long: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
