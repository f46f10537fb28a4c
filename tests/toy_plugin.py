"""Small data sets, and learners that misbehave or tell what they were given."""

import ctypes
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier

from mvbench import Dataset, DatasetSpec, LearnerSpec, Split, SplitterSpec, Views, hookimpl


def blobs(rows=90, classes=2, names=None, flaw=None, scramble=(), group_size=None):
    rng = np.random.default_rng(0)
    codes = np.arange(rows) % classes
    arrays = [rng.normal(size=(rows, 4)) + 0.6 * rng.normal(size=(classes, 4))[codes] for _ in "ab"]
    arrays[0][:, 0] = np.arange(rows) / 1000  # Lets a learner tell which rows it was given.
    codes[list(scramble)] = rng.integers(classes, size=len(scramble))
    if flaw in ("nan", "inf"):
        arrays[1][7, 2] = float(flaw)
    elif flaw == "short":
        arrays[1] = arrays[1][:-1]
    elif flaw == "sparse":
        arrays = [sparse.csr_array(array) for array in arrays]
    elif flaw == "lonely":
        codes[0] = classes
    elif flaw == "raises":
        raise KeyError("no such sheet")
    return Dataset(
        Views(arrays, ["a", "b"]),
        codes if names is None else np.array(names)[codes],
        groups=np.arange(rows) // group_size if group_size else None,
    )


def first_half(rows, seed):
    yield Split(np.arange(len(rows) // 2), np.arange(len(rows) // 2, len(rows)))


class Neighbours(ClassifierMixin, BaseEstimator):
    def __init__(self, k=3, unused=0):
        self.k = k
        self.unused = unused

    def fit(self, X, y):
        self.model_ = KNeighborsClassifier(self.k).fit(np.hstack(X.arrays), y)
        return self

    def predict(self, X):
        return self.model_.predict(np.hstack(X.arrays))


class Wrapper(ClassifierMixin, BaseEstimator):
    def __init__(self, inner=None):
        self.inner = BaggingClassifier(n_estimators=2) if inner is None else inner

    def fit(self, X, y):
        self.classes_ = self.inner.fit(np.hstack(X.arrays), y).classes_
        return self

    def predict(self, X):
        return self.inner.predict(np.hstack(X.arrays))


class Spy(Neighbours):
    def fit(self, X, y, unlabeled=None):
        seen = [] if unlabeled is None else np.rint(unlabeled.arrays[0][:, 0] * 1000).astype(int)
        warnings.warn(f"unlabelled {','.join(map(str, seen))}", stacklevel=1)
        return super().fit(X, y)


class Rogue(Neighbours):
    def __init__(self, act="raise", k=3, seconds=0.0):
        self.act = act
        self.k = k
        self.seconds = seconds

    def fit(self, X, y):
        time.sleep(self.seconds)
        if self.act == "raise":
            raise RuntimeError("the rogue gives up")
        if self.act == "exit":
            os._exit(3)
        if self.act == "crash":
            ctypes.string_at(0)
        if self.act == "kill":
            os.kill(os.getpid(), 9)
        if self.act == "memory":
            np.empty(2**50, dtype=np.uint8)
        if self.act == "spawn":
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
            Path("spawned").touch()
        if self.act in ("spin", "spawn"):
            sum(range(10**18))  # One call into C that never lets the interpreter run.
        if self.act == "print":
            print("chatter from Python")
            os.write(2, b"chatter from C\n")
        super().fit(X, y)
        if self.act == "scribble":
            self.model_.fit(np.hstack(X.arrays), y.copy())
            X.arrays[1][:] = 0
            y[:] = y[0]
        return self

    def predict(self, X):
        predicted = super().predict(X)
        if self.act == "scribble":
            X.arrays[1][:] = 0
        rows = np.rint(X.arrays[0][:, 0] * 1000).astype(int)
        if self.act == "log" and len(set(rows)) == len(rows):  # A probe repeats a row.
            with Path("computed.log").open("a") as log:
                log.write(f"k{self.k} {sorted(rows.tolist())}\n")
        return predicted + 7 if self.act == "invent" else predicted


@hookimpl
def mvbench_datasets():
    return [DatasetSpec("blobs", blobs)]


@hookimpl
def mvbench_splitters():
    return [SplitterSpec("first-half", first_half)]


@hookimpl
def mvbench_learners():
    return [
        LearnerSpec("knn", Neighbours, grid={"k": [1, 5, 9], "unused": [0, 1]}),
        LearnerSpec("wrapper", Wrapper),
        LearnerSpec("spy", Spy, unlabeled=True),
        LearnerSpec("rogue", Rogue),
        LearnerSpec("picky", Neighbours, min_views=2, multiclass=False, sparse=False),
    ]
