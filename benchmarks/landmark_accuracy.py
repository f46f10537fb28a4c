"""What `landmarks` costs in accuracy, and saves in time, on the other 20% of a large data set.

python benchmarks/landmark_accuracy.py
"""

from speed_data import large
from threadpoolctl import threadpool_limits

import mvbench
from mvbench.clock import work_clock

CASES = [("pendigits", "svm"), ("pendigits", "mvmed"), ("extrasensory", "mean-kernel-svm")]
COUNTS = (100, 300, 1000, None)


def measured(dataset: str, learner: str, landmarks: int | None) -> str:
    train, test = large(dataset), large(dataset, held_out=True)
    model = mvbench.make_learner(learner, kernel="rbf", c=10, landmarks=landmarks)
    began = work_clock()
    model.fit(train.X, train.y)
    seconds = work_clock() - began
    return f"{100 * model.score(test.X, test.y):.1f} ({seconds:.0f} s)"


if __name__ == "__main__":
    print("| data | learner |", " | ".join(str(count or "exact") for count in COUNTS), "|")
    print("| --- " * (2 + len(COUNTS)) + "|")
    with threadpool_limits(1):
        for dataset, learner in CASES:
            found = " | ".join(measured(dataset, learner, count) for count in COUNTS)
            print(f"| `{dataset}` | `{learner}` | {found} |", flush=True)
