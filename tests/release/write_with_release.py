"""Run under the release: writes a store, a pack and models here, and what it got from them."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import mvbench
from mvbench.submission.packing import pack

PLUGIN = """
from sklearn.naive_bayes import GaussianNB

import mvbench


class Mine(GaussianNB):
    pass


@mvbench.hookimpl
def mvbench_learners():
    return [mvbench.LearnerSpec("mine", Mine)]
"""
VIEWS = {"left": ["a", "b", "colour"], "right": ["c", "d"]}
TABLE = {"path": "train.csv", "id": "id", "views": VIEWS, "categorical": ["colour"]}
FILES = {"views": {"left": "left.csv", "right": "right.csv"}, "labels": "labels.csv", "id": "id"}
SUITE = {
    "plugins": ["mine.py"],
    "protocol": {
        "split": {"use": "kfold", "params": {"folds": 3}},
        "metrics": ["accuracy", "log-loss"],
        "conditions": [{"use": "missing-views", "sweep": {"rate": [0.3]}}],
    },
    "datasets": [
        {"use": "file", "name": "table", "params": TABLE, "views": ["one-hot", "scale"]},
        {"use": "file", "name": "files", "params": FILES},
        {"use": "file", "name": "arrays", "params": {"path": "train.npz"}},
    ],
    "learners": [
        "mine",
        {"use": "logistic", "grid": {"c": [0.1, 10]}},
        {"use": "late-fusion", "params": {"fusion": "stacking"}, "grid": {}},
        {"use": "naive-bayes", "grid": {}, "calibrate": "temperature"},
    ],
}


def table(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=list("abcd"))
    frame["colour"] = rng.choice(["blue", "green", "red"], rows)
    signal = frame.a - frame.c + (frame.colour == "red") + rng.normal(size=rows) / 2
    frame["label"] = np.where(signal > 0.3, "sick", "well")
    return frame.assign(id=[f"p{seed}-{row}" for row in range(rows)])


def write_files():
    train, new = table(90, 0), table(12, 1)
    Path("mine.py").write_text(PLUGIN)
    train[["id", "label"]].to_csv("labels.csv", index=False)
    for name, prefix, frame in (("train", "", train), ("new", "new-", new)):
        frame.to_csv(f"{name}.csv", index=False)
        frame[["id", "a", "b"]].to_csv(f"{prefix}left.csv", index=False)
        frame[["id", "c", "d"]].to_csv(f"{prefix}right.csv", index=False)
        np.savez(name, X1=frame[["a", "b"]], X2=frame[["c", "d"]], y=frame.label.to_numpy(str))


def in_memory():
    """A suite on DataFrames whose index names the rows."""
    frame = table(90, 0).set_index("id")
    views = mvbench.Views({"left": frame[["a", "b"]], "right": frame[["c", "d"]]})
    entry = {"name": "frames", "use": mvbench.Dataset(views, frame.label)}
    return {"datasets": [entry], "learners": ["majority"]}


def predictions(model):
    rows = {
        "table": lambda: model.read("new.csv"),
        "files": lambda: model.read(views={"left": "new-left.csv", "right": "new-right.csv"}),
        "arrays": lambda: model.read("new.npz"),
    }[model.dataset]()
    return {"classes": model.predict(rows).tolist(), "p": model.predict_proba(rows).tolist()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    assert not Path(mvbench.__file__).is_relative_to(Path(__file__).parents[2] / "mvbench")
    write_files()
    mvbench.run(SUITE, "run", jobs=1)
    pack(Path("run"), Path("pack"), suite=mvbench.suite.binding.load_suite(SUITE))
    datasets = [
        {"use": "file", "name": e["name"], "params": e["params"]} for e in SUITE["datasets"]
    ]
    mvbench.run({"against": "pack", "datasets": datasets}, "unpacked", jobs=1)
    mvbench.run(in_memory(), "frames", jobs=1)
    found = {}
    for dataset in ("table", "files", "arrays"):
        for learner in ("mine", "logistic", "late-fusion", "naive-bayes"):
            model = mvbench.fit(SUITE, dataset, learner)
            model.save(name := f"{dataset}-{learner}.joblib")
            found[name] = predictions(model)
    # Its default grid is a function, which is saved with it.
    model = mvbench.fit(SUITE | {"learners": ["best-view"]}, "files")
    model.save("best-view.joblib")
    found["best-view.joblib"] = predictions(model)
    # Its trees are scikit-learn's.
    mumbo = {"use": "mumbo", "params": {"rounds": 3}, "grid": {}, "calibrate": "temperature"}
    model = mvbench.fit(SUITE | {"learners": [mumbo]}, "files")
    model.save("mumbo.joblib")
    found["mumbo.joblib"] = predictions(model)
    Path("predictions.json").write_text(json.dumps(found))
