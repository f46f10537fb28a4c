"""What a run cannot hold is refused before anything is fitted."""

import tracemalloc

import numpy as np
import pytest

import mvbench
from mvbench import Dataset, InputError, Views
from mvbench.io import limits
from mvbench.planning import pending
from mvbench.planning.plan import Selection
from mvbench.suite.binding import load_suite

RBF = {"kernel": "rbf"}
QUADRATIC = ["corls", "colaprls", "coreg-svm", "lap-mvmed"]
CACHED = ["easymkl", "mean-kernel-svm", "svm", "med", "mvmed", "amvmed", "smvmed", "svm-2k"]


def data(rows):
    y = np.arange(rows) % 2
    return Dataset(np.random.default_rng(0).normal(size=(2, rows, 10)) + y[:, None], y)


def peak_of(model, X, y, unlabeled):
    model.fit(X, y, unlabeled)  # Imports and compilation are no part of it.
    tracemalloc.start()
    model.fit(X, y, unlabeled)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def corls_needs(rows):
    """With as many unlabelled rows, as the test rows of an even split are."""
    return mvbench.make_learner("corls", **RBF).memory_needed(data(rows).views, rows)


def pending_of(learners, rows, folder, workers):
    protocol = {"split": {"use": "random", "params": {"repeats": 4}}, "tune": "none"}
    suite = load_suite({"protocol": protocol, "datasets": [data(rows)], "learners": learners})
    return pending.find_pending(
        suite, folder, Selection(), fresh=False, offline=True, workers=workers
    )


@pytest.mark.parametrize(
    "split",
    [
        {"use": "random", "params": {"repeats": 3_000_000}},
        {"use": "random", "params": {"repeats": 600_000, "train": [0.1, 0.2]}},
        {"use": "kfold", "params": {"repeats": 300_000}},
    ],
)
def test_too_many_cells_are_refused_before_any_split_is_drawn(split):
    with pytest.raises(InputError, match=r"protocol.split: .*00,000 cells. The limit is 2,000,000"):
        load_suite(
            {"protocol": {"split": split}, "datasets": ["mfeat"], "learners": ["svm", "med"]}
        )


@pytest.mark.parametrize("name", QUADRATIC)
def test_a_learner_knows_about_how_much_memory_it_takes(name):
    rows, model = data(1700), mvbench.make_learner(name, **RBF)
    X, y, unlabeled = rows.views[:1200], rows.labels[:1200], rows.views[1200:]
    assert 0.5 < model.memory_needed(Views(X.arrays), 500) / peak_of(model, X, y, unlabeled) < 1.3


@pytest.mark.parametrize("name", CACHED[:3])
def test_the_svm_baselines_stay_near_their_cache(name):
    rows, model = data(4000), mvbench.make_learner(name, cache_size=10, **RBF)
    assert peak_of(model, rows.views, rows.labels, None) < 30 * 2**20  # The matrix takes 122.


@pytest.mark.parametrize("name", QUADRATIC + CACHED)
def test_a_linear_kernel_needs_no_matrix_of_rows_by_rows(name):
    rows, model = data(6500), mvbench.make_learner(name)
    X, y, unlabeled = rows.views[:6000], rows.labels[:6000], rows.views[6000:]
    assert peak_of(model, X, y, unlabeled) < 2 * 6000**2


def test_a_fit_that_memory_cannot_hold_is_skipped_with_its_need(tmp_path, monkeypatch):
    monkeypatch.setattr(pending, "total_memory", lambda: 12 * 2**30)
    learners = [{"use": name, "params": RBF} for name in ("svm", "easymkl", "corls")]
    found = pending_of(learners, 60_000, tmp_path, workers=1)
    assert {job.recipe.learner.name for job in found.to_run.values()} == {"svm", "easymkl"}
    [reason] = {found.known_outcomes[c.key].reason for c in found.cells if c.learner == "corls"}
    assert f"about {corls_needs(30_000) / 2**30:.1f} GB of memory" in reason


def test_all_workers_count_and_stored_cells_need_nothing(tmp_path, monkeypatch, run_here):
    monkeypatch.setattr(pending, "total_memory", lambda: 2.5 * corls_needs(100))
    learners = [{"use": "corls", "params": RBF}]
    counts = [len(pending_of(learners, 200, tmp_path, n).to_run) for n in (2, 3, None)]
    assert counts == [4, 0, 4]
    crowded = pending_of(learners, 200, tmp_path, workers=3)
    assert "Run it with --jobs 2" in crowded.known_outcomes[crowded.cells[0].key].reason
    suite = crowded.plan.suite.written.model_dump(exclude={"datasets"}) | {"datasets": [data(200)]}
    assert [run_here(suite, jobs=jobs).counts["ok"] for jobs in (3, 2, 3)] == [0, 4, 4]


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/job/step", {"job/memory.max": "1000", "job/step/memory.max": "max"}),
        ("3:cpu:/\n2:memory:/job", {"memory/job/memory.limit_in_bytes": "1000\n"}),
        ("0::/", {"memory.max": "1000"}),
    ],
)
def test_a_cgroups_limit_counts(write, tmp_path, monkeypatch, own, files):
    for name, text in files.items():
        write(name, text)
    monkeypatch.setattr(limits, "_OWN_CGROUPS", write("own", own))
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    assert limits.total_memory() == 1000
