"""The dual of the kernel M3N on chains, solved to a duality gap."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mvbench import Matrix
from mvbench.io import check_memory
from mvbench.learning import Kernel
from mvbench_structured.graph import Graph
from mvbench_structured.margin.kernelized.cosine import Expansion, normalised
from mvbench_structured.margin.kernelized.steps import losses, sweep
from mvbench_structured.margin.solution import Solution

_STEPS_A_VISIT = 5


@dataclass(frozen=True, eq=False)
class State:
    """A dual point, laid out as `steps` describes, and the Gram matrix that it belongs to."""

    kernel: Kernel
    gram: np.ndarray
    c: float
    labellings: np.ndarray
    masses: np.ndarray
    scores: np.ndarray
    transitions: np.ndarray


def solve_kernel(
    kernel: Kernel,
    rows: Matrix,
    codes: np.ndarray,
    graph: Graph,
    n_classes: int,
    c: float,
    tol: float = 1e-2,
    max_iter: int = 1000,
    start: State | None = None,
) -> Solution[Expansion]:
    """Minimise 1/2 |W|^2 + 1/2 |T|^2 + c * (the sum of the chains' M3N losses).

    W acts on the features of the cosine-normalised polynomial `kernel`, and T is the transition
    table. `rows` and `codes` are in node order. It stops when primal - dual <= tol * primal, or
    after `max_iter` passes over the chains. `start` is the `state` of a solution for the same
    kernel and data, best at a smaller c, and is left unchanged.
    """
    if not graph.all_chains:
        raise ValueError("the kernel solver needs a graph of chains")
    plain, unit = normalised(kernel, rows)
    if start is None:
        start = _origin(kernel, _gram(plain, unit), codes, graph, n_classes)
    elif start.kernel != kernel or not np.array_equal(start.labellings[:, 0], codes):
        raise ValueError("start comes from another kernel or other labels")

    # A larger c keeps the model and puts the new mass on the truth; a smaller one shrinks it.
    shrink = c / start.c if c < start.c else 1.0
    masses, scores, T = shrink * start.masses, shrink * start.scores, shrink * start.transitions
    masses[:, 0] += max(0.0, c - start.c)
    labellings = start.labellings.copy()
    random = np.random.default_rng(0)
    n_iter = 0
    while True:
        loss, wrong, norm = losses(graph.starts, labellings, masses, scores, T)
        primal, dual = norm / 2 + c * loss, wrong - norm / 2
        if primal - dual <= tol * primal or n_iter >= max_iter:
            break
        if np.count_nonzero(masses[:, 1:], axis=1).max() + _STEPS_A_VISIT >= masses.shape[1]:
            more = ((0, 0), (0, 2 * _STEPS_A_VISIT))
            labellings, masses = np.pad(labellings, more), np.pad(masses, more)
        visits = random.permutation(len(masses))
        sweep(start.gram, graph.starts, visits, _STEPS_A_VISIT, labellings, masses, scores, T)
        n_iter += 1

    state = replace(start, c=c, labellings=labellings, masses=masses, scores=scores, transitions=T)
    coefficients = _coefficients(state, graph)
    used = np.flatnonzero(coefficients.any(axis=1))
    expansion = Expansion(kernel, unit[used], coefficients[used])
    return Solution([expansion], [T.copy()], primal, dual, state)


def _gram(kernel: Kernel, rows: Matrix) -> np.ndarray:
    n = rows.shape[0]
    # A product of sparse rows is held as a sparse matrix first, beside the dense one.
    check_memory(
        (24 if sparse.issparse(rows) else 8) * n**2,
        f"the Gram matrix of {n:,} rows",
        "Train on fewer rows, or without a kernel.",
    )
    gram = kernel(rows)
    return gram.T if gram.flags.f_contiguous else gram


def _origin(
    kernel: Kernel, gram: np.ndarray, codes: np.ndarray, graph: Graph, n_classes: int
) -> State:
    """The solution at c = 0."""
    labellings, masses = codes.astype(np.int32)[:, None], np.zeros((len(graph.starts) - 1, 1))
    scores, T = np.zeros((n_classes, len(codes))), np.zeros((n_classes, n_classes))
    return State(
        kernel, gram, c=0.0, labellings=labellings, masses=masses, scores=scores, transitions=T
    )


def _coefficients(state: State, graph: Graph) -> np.ndarray:
    """(nodes, classes): each wrong label's mass counts for the true class and against its own."""
    truth = state.labellings[:, :1]
    wrong = np.repeat(state.masses, np.diff(graph.starts), axis=0) * (state.labellings != truth)
    nodes = np.arange(len(truth))[:, None]
    coefficients = np.zeros(state.scores.shape[::-1])
    np.subtract.at(coefficients, (nodes, state.labellings), wrong)
    coefficients[nodes, truth] = wrong.sum(axis=1, keepdims=True)
    return coefficients
