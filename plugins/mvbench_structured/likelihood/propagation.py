"""Loopy belief propagation, with the Bethe approximation of the log-partition."""

from typing import NamedTuple

import numpy as np

from mvbench.learning import compiled
from mvbench_structured.graph import Graph

_DAMPING = 0.2  # the share of its old value that a message keeps
_TOLERANCE = 1e-8
_MAX_SWEEPS = 200
_OUTWARD, _INWARD, _MUTUAL = range(3)


class Channels(NamedTuple):
    """The two directions of each linked pair of nodes, sorted by sender.

    Links both ways between two nodes make one factor, since two would form a needless cycle.
    Node i sends on the channels from `offsets[i]` on, and `reverse` gives the channel back.
    """

    starts: np.ndarray
    offsets: np.ndarray
    receivers: np.ndarray
    reverse: np.ndarray
    kinds: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> "Channels":
        """The channels along the edges of `graph`."""
        n_nodes = len(graph.order)
        outward, inward = graph.edges @ [n_nodes, 1], graph.edges @ [1, n_nodes]
        keys = np.union1d(outward, inward)
        senders, receivers = np.divmod(keys, n_nodes)
        reverse = np.searchsorted(keys, receivers * n_nodes + senders)
        linked = np.isin(keys, outward)
        kinds = np.select([~linked, linked[reverse]], [_INWARD, _MUTUAL], _OUTWARD)
        offsets = np.searchsorted(senders, np.arange(n_nodes + 1))
        return cls(graph.starts, offsets, receivers, reverse, kinds)


def propagate(
    scores: np.ndarray, transitions: np.ndarray, channels: Channels
) -> tuple[float, np.ndarray, np.ndarray]:
    """The log-partition, marginals and expected transition counts: exact on trees.

    Messages always start uniform, so that training sees the fixed point that prediction finds.
    """
    tables = np.array([transitions, transitions.T, transitions + transitions.T])
    peaks = tables.max(axis=(1, 2))
    tables = np.exp(tables - peaks[:, None, None])
    log_scale, beliefs, pairs = _propagate(scores, tables, channels)
    counts = pairs[_OUTWARD] + pairs[_INWARD].T + pairs[_MUTUAL] + pairs[_MUTUAL].T
    return log_scale + peaks[channels.kinds].sum() / 2, beliefs, counts


@compiled
def _propagate(
    scores: np.ndarray, tables: np.ndarray, channels: Channels
) -> tuple[float, np.ndarray, np.ndarray]:
    starts, offsets, receivers, reverse, kinds = channels
    n_nodes, k = scores.shape
    # Row e of the inbox is what the sender of channel e has received from the other end.
    inbox, beliefs = np.full((len(kinds), k), 1 / k), np.empty((n_nodes, k))
    for example in range(len(starts) - 1):
        first, end = starts[example], starts[example + 1]
        for sweep in range(_MAX_SWEEPS):
            if _sweep(scores, tables, channels, inbox, beliefs, first, end, sweep) < _TOLERANCE:
                break
    log_scale, pairs, joint = 0.0, np.zeros((3, k, k)), np.empty((k, k))
    for i in range(n_nodes):
        log_scale += _believe(scores, inbox, offsets, beliefs, i)
        for e in range(offsets[i], offsets[i + 1]):
            if receivers[e] > i:
                continue
            total = 0.0
            for a in range(k):
                for b in range(k):
                    theirs = beliefs[receivers[e], b] / inbox[reverse[e], b]
                    joint[a, b] = beliefs[i, a] / inbox[e, a] * tables[kinds[e], a, b] * theirs
                    total += joint[a, b]
            log_scale += np.log(total)
            for a in range(k):
                for b in range(k):
                    pairs[kinds[e], a, b] += joint[a, b] / total
    return log_scale, beliefs, pairs


@compiled
def _sweep(
    scores: np.ndarray,
    tables: np.ndarray,
    channels: Channels,
    inbox: np.ndarray,
    beliefs: np.ndarray,
    first: int,
    end: int,
    sweep: int,
) -> float:
    """Let each node send its messages, backwards in odd sweeps. Returns the largest change."""
    _, offsets, _, reverse, kinds = channels
    k = scores.shape[1]
    message, change = np.empty(k), 0.0
    for step in range(end - first):
        i = end - 1 - step if sweep % 2 else first + step
        _believe(scores, inbox, offsets, beliefs, i)
        for e in range(offsets[i], offsets[i + 1]):
            message[:] = 0.0
            total, kind, back = 0.0, kinds[e], reverse[e]
            for a in range(k):
                cavity = beliefs[i, a] / inbox[e, a]
                for b in range(k):
                    message[b] += cavity * tables[kind, a, b]
            for b in range(k):
                total += message[b]
            for b in range(k):
                old = inbox[back, b]
                inbox[back, b] = _DAMPING * old + (1 - _DAMPING) / total * message[b]
                change = max(change, abs(inbox[back, b] / old - 1))
    return change


@compiled
def _believe(
    scores: np.ndarray, inbox: np.ndarray, offsets: np.ndarray, beliefs: np.ndarray, i: int
) -> float:
    """Set node i's beliefs from its inbox, and return the log of their normaliser."""
    k, peak, total = scores.shape[1], -np.inf, 0.0
    for a in range(k):
        logarithm, product = scores[i, a], 1.0
        for e in range(offsets[i], offsets[i + 1]):
            product *= inbox[e, a]
            if product < 1e-100:  # The product of a hub's messages would underflow.
                logarithm, product = logarithm + np.log(product), 1.0
        beliefs[i, a] = logarithm + np.log(product)
        peak = max(peak, beliefs[i, a])
    for a in range(k):
        beliefs[i, a] = np.exp(beliefs[i, a] - peak)
        total += beliefs[i, a]
    for a in range(k):
        beliefs[i, a] /= total
    return peak + np.log(total)
