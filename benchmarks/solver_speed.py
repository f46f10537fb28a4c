"""The margin solvers beside their peers: each ratio, and whether it meets its target.

    python benchmarks/solver_speed.py [--only WORD] [--plot benchmarks/time-against-rows.png]

Two views, c = 8 (the peers' C too), one thread, compilation excluded, CPU seconds for the whole of
`fit`. A fit of ours counts only if its relative duality gap is at most 1e-4.
"""

import argparse
import functools
import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVC, LinearSVC
from speed_data import Problem, digits, overlapping, real, words
from threadpoolctl import threadpool_limits

import mvbench
from mvbench.clock import compile_seconds
from mvbench_margin import MVMED, SVM2K

C = 8
GRID = [{"c": 2**power} for power in range(1, 11)]


@dataclass(frozen=True)
class Row:
    case: str
    ours: float
    peer: str
    theirs: float
    at_most: float
    unit: str = "s"

    @property
    def met(self) -> bool:
        return self.ours / self.theirs <= self.at_most

    def __str__(self) -> str:
        ratio, target = f"{self.ours / self.theirs:.2f}", f"{self.at_most:g}"
        if self.at_most < 0.1:
            ratio, target = f"1/{self.theirs / self.ours:.0f}", f"1/{1 / self.at_most:.0f}"
        figures = f"{self.ours:.3g} {self.unit} | {self.peer} | {self.theirs:.3g} {self.unit}"
        return (
            f"| {self.case} | {figures} | {ratio} | {target} | {'met' if self.met else 'MISSED'} |"
        )


def seconds(work: Callable[[], object]) -> float:
    """The least of up to five runs, as many as fit in two seconds. One that compiles is redone."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        began, compiled = time.process_time(), compile_seconds()
        work()
        if compile_seconds() == compiled:
            times.append(time.process_time() - began)
    return min(times)


def certified(fit: Callable[[], list]) -> float:
    """The time of a fit of ours, or infinity if a model missed the gap."""
    models: list = []
    took = seconds(lambda: models.extend(fit()))
    return took if max(model.duality_gap_ for model in models) <= 1e-4 else np.inf


@functools.cache
def ours(problem: Problem, kernel: str, learner: type = MVMED) -> float:
    return certified(lambda: [learner(c=C, kernel=kernel).fit(problem.X, problem.y)])


@functools.cache
def plain_svms(problem: Problem, kernel: str) -> float:
    peer = SVC(C=C) if kernel == "rbf" else LinearSVC(C=C, loss="hinge", random_state=0)
    return seconds(lambda: [peer.fit(A, problem.y) for A in problem.X.arrays])


def against_general_solvers() -> Iterator[Row]:
    for problem in (overlapping(1000), real("scene15", 1000)):
        for learner, name, factor in ((MVMED, "MVMED", 50), (SVM2K, "SVM-2K", 20)):
            times = {}
            for solver in ("cvxopt", "cvxpy"):
                model = learner(c=C, kernel="rbf", solver=solver)
                model.fit(problem.X[:20], problem.y[:20])  # Imports the back end.
                times[solver] = seconds(functools.partial(model.fit, problem.X, problem.y))
            best = min(times, key=times.__getitem__)
            took = ours(problem, "rbf", learner)
            yield Row(f"{name}, RBF, {problem}", took, best, times[best], 1 / factor)


def against_svc() -> Iterator[Row]:
    for problem in (overlapping(5000), real("scene15"), overlapping(20_000)):
        took, peer = ours(problem, "rbf"), plain_svms(problem, "rbf")
        yield Row(f"MVMED, RBF, {problem}", took, "`SVC` on each view", peer, 1.0)


def against_linear_svc() -> Iterator[Row]:
    dense = [(problem, 0.5) for problem in (overlapping(100_000), real("scene15"))]
    for problem, target in [*dense, (words(100_000), 3), (real("citeseer"), 3)]:
        took, peer = ours(problem, "linear"), plain_svms(problem, "linear")
        yield Row(f"MVMED, linear, {problem}", took, "`LinearSVC` on each view", peer, target)


def peak_gigabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    # Forked from a small server, since a child begins with its parent's peak memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def _fit_alone(rows: int, kernel: str) -> tuple[float, float]:
    """In a fresh process: a fit's seconds, and the process's peak memory in GB."""
    with threadpool_limits(1):
        took = ours(overlapping(rows), kernel)
    return took, peak_gigabytes()


@functools.cache
def alone(rows: int, kernel: str) -> tuple[float, float]:
    return in_fresh_process(_fit_alone, rows, kernel)


def at_scale() -> Iterator[Row]:
    (short, small), (long, large) = alone(100_000, "linear"), alone(1_000_000, "linear")
    case = "MVMED, linear, 1,000,000 overlapping rows"
    yield Row(case, long, "ours at 100,000", short, 12)
    yield Row(f"{case}: peak memory", large, "ours at 100,000", small, 10, "GB")
    took, peak = alone(50_000, "rbf")
    case = f"MVMED, RBF, 50,000 overlapping rows ({took:.0f} s): peak memory"
    yield Row(case, peak if np.isfinite(took) else np.inf, "the limit", 1.5, 1, "GB")


def shared_work() -> Iterator[Row]:
    def fits(X: mvbench.Views, cases: list[tuple[float, np.ndarray]]) -> float:
        return seconds(lambda: [MVMED(c=c, kernel="rbf").fit(X, y) for c, y in cases])

    for problem in (overlapping(2000), real("scene15", 2000)):
        X, y = problem.X, problem.y
        warm = certified(functools.partial(MVMED(kernel="rbf").fit_grid, X, y, GRID))
        cold = fits(X, [(point["c"], y) for point in GRID])
        yield Row(f"MVMED, RBF, c = 2 to 1,024, {problem}", warm, "ten cold fits", cold, 0.5)
    problem = digits()
    apart = fits(problem.X, [(C, problem.y == digit) for digit in range(10)])
    case = f"MVMED, RBF, ten classes, six views, {problem}"
    yield Row(case, ours(problem, "rbf"), "ten binary fits", apart, 0.6)


def plot(path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.8), layout="constrained")
    sweeps = {
        "rbf": ("RBF", "SVC", [500, 1000, 2000, 5000, 20_000], 50_000),
        "linear": ("Linear", "LinearSVC", [1000, 3000, 10_000, 30_000, 100_000], 1_000_000),
    }
    for axes, kernel in zip(figure.subplots(1, 2), sweeps, strict=True):
        title, peer, sizes, largest = sweeps[kernel]
        times = [*(ours(overlapping(rows), kernel) for rows in sizes), alone(largest, kernel)[0]]
        axes.loglog([*sizes, largest], times, "o-", color="#0072B2", label="MVMED")
        times = [plain_svms(overlapping(rows), kernel) for rows in sizes]
        axes.loglog(sizes, times, "s--", color="#D55E00", label="a plain SVM on each view")
        axes.set(title=f"{title} kernel, against {peer}", xlabel="rows", ylabel="seconds")
    figure.legend(handles=axes.lines, loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=130)


def print_table(parts: Iterable[Iterator[Row]]) -> bool:
    """Print the rows as they come, and say whether all targets are met."""
    print("| case | ours | peer | theirs | ratio | at most | |\n|" + " --- |" * 7)
    met = True
    for part in parts:
        try:
            for row in part:
                print(row, flush=True)
                met &= row.met
        except mvbench.DataUnavailable as error:
            print(f"some rows are skipped: {error}", file=sys.stderr)
            met = False
    return met


def main() -> int:
    parts = (against_general_solvers, against_svc, against_linear_svc, at_scale, shared_work)
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="", help=f"of {', '.join(p.__name__ for p in parts)}")
    parser.add_argument("--plot", help="also draw time against rows, into this file")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Liblinear failed to converge")  # It stops at 1,000 passes.
    with threadpool_limits(1):
        met = print_table(part() for part in parts if options.only in part.__name__)
        if options.plot:
            plot(options.plot)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
