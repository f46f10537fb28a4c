"""`mvbench run FILE`, with no suite."""

import io
import shlex

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml

import mvbench


@pytest.fixture
def table(tmp_path):
    def table(name="my data.csv", **columns):
        rng, sick = np.random.default_rng(0), np.arange(60) % 2
        frame = pd.DataFrame(rng.normal(size=(60, 3)) + sick[:, None], columns=[*"abc"])
        frame = frame.assign(label=np.where(sick, "sick", "well"), **columns)
        frame.to_csv(tmp_path / name, index=False)
        return frame

    return table


def proposed(cli, *arguments):
    result = cli("run", *arguments, "--dry-run")
    assert result.status == 0, result.err
    return yaml.safe_load(result.out.partition("\n\n")[0])


def test_it_writes_its_suite_and_names_the_command_that_keeps_the_best(cli, table, tmp_path):
    frame = table(gappy=[np.nan, *range(59)] * np.sin(np.arange(60)))
    (tmp_path / "my-data.yaml").write_text("# mine")
    result = cli("run", "my data.csv", "--jobs", "1", "--strict")
    assert result.status == 0, result.err
    assert (tmp_path / "my-data.yaml").read_text() == "# mine"
    summary = mvbench.load_results(tmp_path / "reports/my-data").summary.query(
        "metric == 'roc-auc'"
    )
    assert "kernel-stack" in set(summary.learner)
    _, *command = shlex.split(result.err.splitlines()[-1])
    assert command[:4] == [
        "fit",
        "my-data-2.yaml",
        "--learner",
        summary.learner[summary["mean"].idxmax()],
    ]
    assert cli(*command).status == 0
    assert joblib.load(tmp_path / command[-1]).score(frame, frame.label) > 0.7
    assert "0 to run" in cli("run", "my-data-2.yaml").err


def test_it_asks_where_the_file_is_ambiguous_and_a_dry_run_writes_nothing(cli, table, tmp_path):
    table(colour=["red", "green", "blue"] * 20)
    asked = cli("run", "my data.csv")
    assert asked.status == 2 and asked.err == cli("inspect", "my data.csv").err
    suite = proposed(cli, "my data.csv", "--param", "categorical=[colour]")
    assert suite["datasets"][0]["views"] == ["one-hot"]
    assert [path.name for path in tmp_path.iterdir()] == ["my data.csv"]


def test_repeated_subjects_stay_together_and_a_test_cohort_apart(cli, table):
    table(subject_id=[f"s{at % 4}" for at in range(60)])
    suite = proposed(cli, "my data.csv")
    assert suite["datasets"][0]["params"]["groups"] == "subject_id"
    assert suite["protocol"]["split"]["params"]["folds"] == 4
    table("train.csv")
    table("test.csv", a=np.sin(np.arange(60)))
    assert proposed(cli, "train.csv", "--param", "test=test.csv")["protocol"]["split"] == "given"


def test_a_suite_under_any_name_is_still_a_suite(cli, write):
    write("mine.txt", '{"datasets": ["synthetic"], "learners": ["majority"]}')
    assert "synthetic" in cli("run", "mine.txt", "--dry-run").out
    assert "are for a file of data" in cli("run", "mine.txt", "--param", "label=y").err


@pytest.mark.slow
def test_a_continuous_target_goes_from_a_file_to_predictions(cli, table, tmp_path):
    frame = table()
    frame = frame.drop(columns="label").assign(target=5 * frame.a - frame.b**2 / 9)
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert "--task" in cli("run", "t.csv").err
    assert "Target: from" in cli("inspect", "t.csv", "--task", "regression").out
    result = cli("run", "t.csv", "--task", "regression", "--jobs", "1", "--strict")
    assert result.status == 0, result.err
    assert cli(*shlex.split(result.err.splitlines()[-1])[1:]).status == 0
    predicted = pd.read_csv(io.StringIO(cli("predict", "t.joblib", "t.csv").out)).predicted
    assert predicted.to_numpy() == pytest.approx(frame.target, abs=1)


def test_a_file_is_clustered_against_its_labels_or_else_at_several_sizes(cli, table, tmp_path):
    table()[[*"abc"]][:11].to_csv(tmp_path / "bare.csv", index=False)
    scored = proposed(cli, "my data.csv", "--task", "clustering")
    assert scored["protocol"] == {"metrics": ["ari", "nmi", "accuracy", "silhouette"]}
    bare = proposed(cli, "bare.csv", "--task", "clustering")
    assert bare["protocol"] == {"metrics": ["silhouette"]}
    assert bare["datasets"][0]["params"]["label"] is False
    assert bare["learners"][0] == {"use": "kmeans", "sweep": {"n_clusters": [2, 3, 4, 5]}}


@pytest.mark.slow
def test_a_file_without_labels_ends_in_each_rows_cluster(cli, table, tmp_path):
    table().drop(columns="label").to_csv(tmp_path / "bare.csv", index=False)
    result = cli("run", "bare.csv", "--task", "clustering", "--jobs", "1", "--strict")
    assert result.status == 0 and "mvbench fit" not in result.err
    assert "clusters.csv" in result.err.splitlines()[-1]
    assert (tmp_path / "reports/bare/clusters.csv").is_file()
