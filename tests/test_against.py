import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvbench
from mvbench import InputError, MultiViewClassifier
from mvbench.execution import worker
from mvbench.learning import Scale
from mvbench.report.formats import terminal
from mvbench.submission.packing import pack
from mvbench.suite.binding import load_suite

STORED = [{"use": "logistic", "grid": {"c": [0.1, 10]}}, {"use": "majority"}]


@pytest.fixture
def study(toys):
    return {
        "plugins": [toys],
        "seed": 3,
        "protocol": {
            "split": {"use": "kfold", "params": {"folds": 3}},
            "metrics": ["accuracy", "log-loss"],
            "conditions": [{"use": "missing-views", "sweep": {"rate": [0.4]}}],
        },
        "datasets": [
            {"use": "blobs", "params": {"classes": 3, "names": ["secret", "b", "c"]}},
            {"use": "synthetic", "params": {"rows": 90}, "sample": 60, "distinct": True},
        ],
        "learners": STORED,
        "compare": {"baseline": "logistic"},
    }


@pytest.fixture(params=["folder", "packed"])
def against(request, run_here, study, toys, tmp_path):
    """A suite with one learner of its own, against each kind of reference."""
    folder = run_here(study, "folder").folder
    pack(folder, tmp_path / "packed", suite=load_suite(study))
    return {"against": tmp_path / request.param, "plugins": [toys], "learners": ["knn"]}


def test_it_gives_the_results_of_one_whole_run_and_fits_only_its_own(
    run_here, study, against, monkeypatch
):
    whole = run_here(study | {"learners": ["knn", *STORED], "compare": {"baseline": "knn"}}, "all")
    fitted, compute = [], worker._compute
    monkeypatch.setattr(worker, "_compute", lambda *a: fitted.append(a[2].label) or compute(*a))
    joined = run_here(against)
    assert len(fitted) == 6 and all("knn" in label for label in fitted)
    for name in ("scores", "summary", "tests", "ranks", "sweeps", "trials"):
        a, b = (
            getattr(r, name).drop(columns="fit_seconds", errors="ignore") for r in (joined, whole)
        )
        if "metric" in a:
            a, b = a[a.metric == "accuracy"], b[b.metric == "accuracy"]
        pd.testing.assert_frame_equal(a, b, obj=name, atol=0.01 if name == "scores" else 1e-12)
    columns = ["id", "label", "predicted"]
    for condition in (None, "missing-views"):
        a, b = (each.predictions(condition=condition)[columns] for each in (joined, whole))
        pd.testing.assert_frame_equal(a, b)
    assert "logistic‡" in (joined.folder / "report.md").read_text()
    run_here(against)
    assert len(fitted) == 6


def test_one_data_set_gives_a_place_among_the_stored(run_here, against):
    results = run_here(against, datasets="blobs", learners="knn")
    means = results.summary.query("metric == 'accuracy'").set_index("learner")["mean"]
    place = 1 + (means > means["knn"]).sum()
    assert f"knn ranks {place} of 3 by accuracy on blobs." in terminal.render(results.findings)
    assert set(results.scores.dataset) == {"blobs"}


def test_naming_stored_learners_leaves_out_the_others(run_here, against):
    assert set(run_here(against, learners=["knn", "majority"]).scores.learner) == {
        "knn",
        "majority",
    }


def test_without_learners_the_reference_is_reported_as_it_was_run(run_here, against, tmp_path):
    del against["learners"]
    results, before = run_here(against), mvbench.load_results(tmp_path / "folder")
    assert results.findings.baseline == "logistic"
    assert results.scores.accuracy.tolist() == before.scores.accuracy.tolist()


def test_other_data_is_refused_by_name_before_anything_is_written(run_here, against, tmp_path):
    other = {"use": "blobs", "params": {"scramble": [1, 2, 3, 4, 5]}}
    with pytest.raises(InputError, match=r"'blobs' is not the data .* checksums differ"):
        run_here(against | {"datasets": [other]})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed: with 'against', 'seed' is the reference's"),
        (
            {"protocol": {"tune": "none"}},
            "protocol.tune: with 'against', 'tune' is the reference's",
        ),
        ({"datasets": ["blob"]}, "no data set named 'blob'. Did you mean 'blobs'"),
        ({"datasets": [{"use": "blobs", "sample": 50}]}, "'sample' is the reference's"),
        ({"learners": ["logistic"]}, "already has a 'logistic'"),
        ({"plugins": [], "learners": ["svm"]}, r"against\.datasets\[0\]\.use: .*'blobs'"),
        ({"against": "benchmrak"}, "against: no results in .* Did you mean 'benchmark'"),
    ],
)
def test_mistakes_name_their_place(run_here, against, change, message):
    with pytest.raises(InputError, match=message):
        run_here(against | change)


def test_a_reference_is_never_the_output_folder(run_here, against):
    with pytest.raises(InputError, match=r"is (the|a packed) reference"):
        run_here(against, against["against"].name)


def test_splits_that_the_code_no_longer_draws_are_kept_by_a_pack_and_refused_from_a_folder(
    run_here, against, monkeypatch
):
    before = run_here(against, "before")
    monkeypatch.setattr(
        "mvbench_protocols.splitters._generator", lambda *_: np.random.default_rng(9)
    )
    if against["against"].name == "folder":
        with pytest.raises(InputError, match="split 0 tests other rows"):
            run_here(against)
    else:
        assert run_here(against).predictions().equals(before.predictions())


def test_a_file_may_move_but_not_be_read_in_another_way(run_here, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(40, 3)), columns=list("abc")).assign(y=[0, 1] * 20)
    table.to_csv(tmp_path / "a.csv", index=False)
    entry = {
        "use": "file",
        "name": "mine",
        "params": {"path": str(tmp_path / "a.csv"), "label": "y"},
    }
    run_here({"datasets": [entry], "learners": ["majority"]}, "first")
    moved = {"path": str((tmp_path / "a.csv").rename(tmp_path / "b.csv"))}
    suite = {"against": tmp_path / "first", "learners": ["logistic"]}
    assert run_here(suite | {"datasets": [{"use": "mine", "params": moved}]}).counts["ok"] == 20
    with pytest.raises(InputError, match="its content differs"):
        run_here(suite | {"datasets": [{"use": "mine", "params": moved | {"ignore": ["a"]}}]})


def test_a_store_of_the_first_release_is_a_reference(run_here, tmp_path):
    old = shutil.copytree(Path(__file__).parent / "store" / "version-1", tmp_path / "old")
    before = mvbench.load_results(old).summary.query("dataset == 'ionosphere'")
    suite = {"against": old, "learners": [{"use": "majority", "name": "new"}]}
    after = run_here(suite, datasets="ionosphere").summary
    assert after[after.learner != "new"]["mean"].tolist() == pytest.approx(before["mean"].tolist())
    assert len(before) and "new" in set(after.learner)


def test_files_that_swapped_their_content_are_refused(run_here, tmp_path):
    rng, paths = np.random.default_rng(0), {name: tmp_path / f"{name}.csv" for name in "uv"}
    for path in paths.values():
        pd.DataFrame({"a": rng.normal(size=30), "y": [0, 1] * 15}).to_csv(path, index=False)
    params = {"views": {name: str(path) for name, path in paths.items()}, "label": "y"}
    run_here({"datasets": [{"use": "file", "params": params}], "learners": ["majority"]}, "first")
    u, v = (path.read_text() for path in paths.values())
    paths["u"].write_text(v), paths["v"].write_text(u)
    with pytest.raises(InputError, match="is not the data that the reference was run on"):
        run_here({"against": tmp_path / "first", "learners": ["logistic"]})


def test_a_report_of_the_reference_alone_names_the_data_that_it_lacks(run_here, monkeypatch):
    monkeypatch.delenv("MVBENCH_DATA", raising=False)
    suite = {"against": "benchmark", "datasets": ["mfeat", "bbc"]}
    results = run_here(suite, learners="majority", offline=True)
    assert "is not available: bbc" in terminal.render(results.findings)


def test_the_protocols_time_limit_holds_for_cached_cells_and_cannot_be_replaced(run_here):
    suite = {"datasets": ["ionosphere"], "learners": ["logistic"], "protocol": {"tune": "none"}}
    before = run_here(suite).scores.fit_seconds
    assert run_here(
        suite | {"protocol": {"tune": "none", "timeout": 99}}
    ).scores.fit_seconds.equals(before)
    strict = suite | {"protocol": {"tune": "none", "timeout": 1e-9}}
    assert not (run_here(strict).scores.fit_seconds == before).any()
    with pytest.raises(InputError, match="has its own timeout"):
        run_here(strict, timeout=5)


def test_a_new_learner_is_scaled_as_the_stored_ones_unless_the_suite_asks():
    @dataclass(kw_only=True, repr=False, eq=False)
    class Mine(MultiViewClassifier):
        scale: Scale = "standard"
        c: float = 1.0

    learners = [
        {"use": Mine, "name": "written", "grid": {"c": [1, 2]}},
        {"use": "logistic", "name": "default"},
        {"use": Mine, "name": "fixed", "params": {"scale": "rows"}},
        {"use": Mine, "name": "searched", "grid": {"scale": ["rows", "views"]}},
    ]
    suite = load_suite({"against": "benchmark", "learners": learners})
    assert [each.params.get("scale") for each in suite.learners] == ["none", "none", "rows", None]
    alone = load_suite({"datasets": ["synthetic"], "learners": learners})
    assert [each.params.get("scale") for each in alone.learners] == [None, None, "rows", None]


def test_further_metrics_follow_the_references_and_score_as_in_one_whole_run(
    run_here, study, against
):
    metrics = ["accuracy", "log-loss", "macro-f1", "brier"]
    protocol = study["protocol"] | {"metrics": metrics}
    whole = run_here(study | {"learners": ["knn", *STORED], "protocol": protocol}, "all")
    joined = run_here(against | {"protocol": {"metrics": ["macro-f1", "accuracy", "brier"]}})
    assert [each.name for each in joined.findings.study.metrics] == metrics
    assert joined.scores["macro-f1"].tolist() == whole.scores["macro-f1"].tolist()
    expected = pytest.approx(whole.scores.brier.tolist(), abs=0.005, nan_ok=True)
    assert joined.scores.brier.tolist() == expected


def test_a_run_with_further_metrics_is_packed_into_its_reference(run_here, against, tmp_path):
    suite = against | {"protocol": {"metrics": ["mcc"]}}
    pack(run_here(suite).folder, tmp_path / "packed", suite=load_suite(suite))
    stored = load_suite(against | {"against": tmp_path / "packed", "learners": None}).reference
    assert "knn" in stored.learners


@pytest.mark.parametrize("against", ["packed"], indirect=True)
@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("aurc", r"suite: protocol.metrics\[0\]: aurc needs uncertainty, which the reference does"),
        ({"use": "mcc", "name": "accuracy"}, "another metric named 'accuracy'"),
        ("macro-f2", r"suite: protocol.metrics\[0\].*Did you mean 'macro-f1'"),
    ],
)
def test_a_further_metric_that_cannot_be_had_is_refused_at_its_place(against, metric, message):
    with pytest.raises(InputError, match=message):
        load_suite(against | {"protocol": {"metrics": [metric]}})


@pytest.mark.parametrize(
    ("listed", "chosen"), [({"datasets": ["mfeat"]}, {}), ({}, {"datasets": "mfeat"})]
)
def test_a_sweeps_name_stands_for_its_variants(run_here, listed, chosen):
    absent = {"use": "missing-views", "sweep": {"rate": [0, 0.4]}}
    suite = {
        "protocol": {"split": {"use": "kfold", "params": {"folds": 2}}},
        "datasets": [{"use": "mfeat", "sample": 100, "views": [absent]}, "ionosphere"],
        "learners": ["majority"],
    }
    results = run_here({"against": run_here(suite, "first").folder} | listed, **chosen)
    assert set(results.scores.dataset) == {"mfeat[rate=0]", "mfeat[rate=0.4]"}


def test_a_sweep_is_found_under_the_name_that_its_suite_gave_it(run_here):
    suite = {
        "protocol": {"split": {"use": "kfold", "params": {"folds": 2}}},
        "datasets": [{"use": "ionosphere", "name": "radar", "label_noise": [0, 0.2]}],
        "learners": ["majority"],
    }
    results = run_here({"against": run_here(suite, "first").folder, "datasets": ["radar"]})
    assert set(results.scores.dataset) == {"radar", "radar[label_noise=0.2]"}
