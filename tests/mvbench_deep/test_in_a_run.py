import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import mvbench
from mvbench import Dataset, Views
from mvbench_deep import MLP

rng = np.random.default_rng(0)
y = np.arange(100) % 2
ARRAYS = [rng.normal(size=(100, w)) + y[:, None] for w in (3, 4)]
GIVEN = np.where(np.arange(100) < 60, "train", "test")


def suite(learners, arrays=ARRAYS, labels=y):
    data = Dataset(Views(arrays), labels, folds=GIVEN)
    protocol = {"split": "given", "tune": "holdout"}
    return {"protocol": protocol, "datasets": [{"use": data, "name": "d"}], "learners": learners}


@pytest.mark.parametrize(("patience", "sizes"), [(None, (60, None)), (3, (48, 12))])
def test_rows_are_set_aside_only_under_patience(patience, sizes, compute, monkeypatch):
    seen, fit = [], MLP._fit

    def spy(self, training):
        seen.append((len(training.views), training.validation and len(training.validation[1])))
        fit(self, training)

    monkeypatch.setattr(MLP, "_fit", spy)
    compute(suite([{"use": "mlp", "params": {"patience": patience, "epochs": 2}, "grid": {}}]))
    assert seen == [sizes]


TRUSTED = ["tmc", "ecml", "ccml", "tmnr", "tuned", "etf", "fuml"]


@pytest.mark.parametrize("name", ["mlp", *TRUSTED, "deep-cca", "cpm-nets"])
def test_no_test_row_has_a_part_in_scaling_stopping_or_choosing(name, compute):
    grid = {"learning_rate": [0.01, 0.1]}
    learners = [{"use": name, "params": {"patience": 2, "epochs": 12}, "grid": grid}]
    wild = [np.where(np.arange(100)[:, None] >= 80, 1000 * A, A) for A in ARRAYS]
    [(_, outcome, rows)] = compute(suite(learners))
    [(_, other, changed)] = compute(suite(learners, wild, np.r_[y[:60], 1 - y[60:]]))
    assert np.array_equal(rows.arrays["scores"][:20], changed.arrays["scores"][:20])
    assert outcome.diagnostics == other.diagnostics
    assert outcome.diagnostics["validation_loss"]


@pytest.mark.parametrize("name", TRUSTED)
def test_scrambled_test_labels_change_no_prediction_or_uncertainty_but_under_conflict(
    name, compute
):
    def arrays(labels):
        learner = {"use": name, "params": {"epochs": 5}, "grid": {"learning_rate": [0.01, 0.1]}}
        written = suite([learner], labels=labels)
        written["datasets"][0]["label_noise"] = 0.2
        levels = {"noise": {"sigma": 1}, "missing-views": {"rate": 0.3}, "conflict": {"share": 0.5}}
        written["protocol"]["conditions"] = [{"use": n, "params": p} for n, p in levels.items()]
        [(_, _, rows)] = compute(written)
        return {"": rows.arrays} | {at.condition: r.arrays for at, r in rows.altered.items()}

    true, scrambled = arrays(y), arrays(np.r_[y[:60], np.random.default_rng(1).permutation(y[60:])])
    assert len(true) == 4
    for condition in ("", "noise", "missing-views"):
        assert "uncertainty" in true[condition]
        for array in true[condition].keys() - {"labels"}:
            assert np.array_equal(true[condition][array], scrambled[condition][array])
    assert not np.array_equal(true["conflict"]["uncertainty"], scrambled["conflict"]["uncertainty"])


def test_the_stored_embedding_keeps_the_distances_between_the_test_rows(compute):
    params = {"epochs": 3, "hidden": 8, "random_state": 0}
    [(_, _, rows)] = compute(suite([{"use": "mlp", "params": params, "grid": {}}]))
    X = Views(ARRAYS)
    expected = pdist(MLP(**params).fit(X[:60], y[:60]).transform(X[60:]))
    found = pdist(rows.arrays["embedding"].astype(float))
    assert found / found.max() == pytest.approx(expected / expected.max(), abs=0.002)


def test_processes_take_the_gpus_in_turn(tmp_path):
    script = (
        "import torch; from mvbench_deep.devices import choose_device\n"
        "torch.cuda.is_available, torch.cuda.device_count = lambda: True, lambda: 2\n"
        "print(choose_device('auto'), choose_device('cuda'), choose_device('cpu'), flush=True)\n"
        "input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    started = [subprocess.Popen([sys.executable, "-c", script], env=env, **pipes) for _ in "abc"]
    chosen = sorted(each.stdout.readline().strip() for each in started)
    for each in started:
        each.communicate("\n")
    assert chosen == ["cuda:0 cuda:0 cpu", "cuda:0 cuda:0 cpu", "cuda:1 cuda:1 cpu"]


def test_the_plugin_that_the_command_writes_conforms(cli, tmp_path):
    assert cli("new-plugin", "gated", "--torch").status == 0
    script = (
        "import sys, mvbench, mvbench_gated; [spec] = mvbench_gated.mvbench_learners()\n"
        "assert 'torch' not in sys.modules\n"
        "print(*{result.status for result in mvbench.check_learner(spec)})"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "gated", capture_output=True, text=True
    )
    assert set(done.stdout.split()) == {"passed", "skipped"}, done.stderr


@pytest.fixture
def gpus(monkeypatch):
    def gpus(count):
        monkeypatch.setattr("torch.cuda.is_available", lambda: count > 0)
        monkeypatch.setattr("torch.cuda.device_count", lambda: count)

    return gpus


def test_one_gpu_can_be_named(gpus):
    from mvbench_deep.devices import choose_device

    mvbench.make_learner("mlp", device="cuda:1")
    gpus(2)
    assert str(choose_device("cuda:1")) == "cuda:1"
    with pytest.raises(mvbench.Unsuitable, match="the last GPU is 'cuda:1'"):
        choose_device("cuda:2")


def test_the_cache_tells_a_gpu_from_a_processor(gpus):
    from mvbench.planning.plan import make_plan
    from mvbench.suite.binding import load_suite

    learners = ["mlp", {"use": "mlp", "name": "fixed", "params": {"device": "cpu"}}, "svm"]
    suite = load_suite({"datasets": ["synthetic"], "learners": learners})

    def keys(count, **options):
        gpus(count)
        cells = make_plan(suite, ["synthetic"], offline=True, **options).cells
        return {cell.learner: cell.key for cell in cells}

    found = [keys(0), keys(1), keys(0, on_cluster=True)]
    assert [len({each[name] for each in found}) for name in ("mlp", "fixed", "svm")] == [3, 1, 1]
