import io

import pandas as pd
import pytest

import mvbench

TIMES = ["fit_seconds", "total_seconds"]


@pytest.fixture
def suite(toys):
    def suite(rows=90, seed=0, sigmas=(1, 2), more_conditions=(), **knn):
        return {
            "plugins": [toys],
            "seed": seed,
            "protocol": {
                "split": {"use": "random", "params": {"repeats": 3}},
                "conditions": [{"use": "noise", "sweep": {"sigma": [*sigmas]}}, *more_conditions],
            },
            "datasets": [
                {"use": "blobs", "params": {"rows": rows, "names": ["=1+1", "b"]}},
                {"use": "synthetic", "params": {"rows": 60}},
            ],
            "learners": [{"use": "knn", **knn}, "wrapper"],
        }

    return suite


@pytest.mark.parametrize(
    "halves",
    [
        ({"learners": "knn"}, {"learners": "wrapper"}),
        ({"datasets": "synthetic"}, {"datasets": "blobs"}),
    ],
)
def test_two_half_runs_merged_equal_one_whole_run(run_here, suite, cli, tmp_path, halves):
    whole = run_here(suite(), "whole")
    for out, half in zip("ab", halves, strict=True):
        run_here(suite(), out, **half)
    assert cli("merge", "a", "b", "--out=merged").status == 0
    merged = mvbench.load_results(tmp_path / "merged")
    for name in ("scores", "summary", "tests", "ranks", "conditions", "sweeps", "trials"):
        a, b = (
            getattr(each, name).drop(columns=TIMES, errors="ignore") for each in (merged, whole)
        )
        pd.testing.assert_frame_equal(a, b, obj=name)
    pd.testing.assert_frame_equal(merged.predictions(), whole.predictions())
    assert run_here(suite(), "merged").scores.equals(merged.scores)  # Times too: nothing ran.


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"rows": 80}, "'blobs' is different data"),
        ({"seed": 1}, "protocols differ"),
        ({"sigmas": [3]}, "'conditions.noise' is"),
        ({"more_conditions": ["conflict"]}, "['noise', 'conflict']"),
        ({"params": {"k": 2}}, "'knn' is a different learner"),
    ],
)
def test_runs_that_do_not_belong_together_are_refused(run_here, suite, cli, tmp_path, other, words):
    run_here(suite(), "a", datasets="blobs")
    run_here(suite(**other), "b", datasets="blobs")
    ended = cli("merge", "a", "b", "--out=merged")
    assert ended.status == 2
    assert words in ended.err
    assert not (tmp_path / "merged").exists()


def test_export_prints_the_data_frames_with_no_formula(run_here, suite, cli):
    results = run_here(suite(), datasets="blobs")
    printed = cli("export", "out", "predictions", "--learner=knn", "--condition=noise").out
    rows = pd.read_csv(io.StringIO(printed))
    assert len(rows) == 3 * 2 * 45
    assert set(rows["label"]) == {"'=1+1", "b"}
    trials = pd.read_csv(io.StringIO(cli("export", "out", "trials").out))
    assert trials["score"].tolist() == pytest.approx(results.trials["score"].tolist())
    assert "'predictions'" in cli("export", "out", "prediction").err
