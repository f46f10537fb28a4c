import numpy as np
import pandas as pd
import pytest
from scipy import stats

WIDE = pd.DataFrame(
    np.random.default_rng(0).normal([0.8, 0.9, 0.7], 0.02, size=(9, 3)),
    index=pd.Index([f"set {n}" for n in range(9)], name="dataset"),
    columns=["=1+1", "MED", "kNN"],
)


def test_compare_matches_scipy_and_writes_its_files(cli, tmp_path):
    WIDE.to_csv(tmp_path / "wide.csv")
    run = cli("compare", "wide.csv", "--baseline", "kNN", "--out", "out")
    assert run.status == 0
    assert "MED is better" in run.out
    pairs = pd.read_csv(tmp_path / "out/comparison-pairs.csv").set_index("a")
    assert pairs.p["MED"] == pytest.approx(stats.wilcoxon(WIDE["MED"], WIDE["kNN"]).pvalue)
    assert set(pairs.index) == {"MED", "'=1+1"}
    assert (tmp_path / "out/comparison.pdf").read_bytes().startswith(b"%PDF")


def test_scores_named_as_errors_turn_the_verdicts_round(cli, tmp_path):
    long = WIDE.reset_index().melt("dataset", var_name="method", value_name="test_error")
    long.to_csv(tmp_path / "long.csv", index=False)
    assert "MED is worse" in cli("compare", "long.csv", "--baseline", "kNN").out
    assert "MED is better" in cli("compare", "long.csv", "--baseline=kNN", "--higher-is-better").out


def test_too_small_a_table_is_refused(cli, tmp_path):
    WIDE[:1].to_csv(tmp_path / "one.csv")
    run = cli("compare", "one.csv")
    assert run.status == 2
    assert "two data sets" in run.err


def test_compare_says_what_it_used_and_what_it_left_out(cli, tmp_path):
    table = WIDE.rename(columns={"=1+1": "SVM"}).assign(classes=range(2, 11))
    table.to_excel(tmp_path / "wide.xlsx", sheet_name="final")
    run = cli("compare", "wide.xlsx", "--sheet", "final", "--ignore", "set 8")
    said = " ".join(run.out.split())
    assert "Compared 3 learners (MED, SVM and kNN) on 8 data sets (set 0," in said
    assert "not a learner: 'classes'" in said
    assert "Left out by --ignore: 'set 8'" in said


def test_one_learners_measures_are_refused(cli, write):
    write("s.csv", "dataset,acc_mean,acc_standard_deviation,time_s\nx,.9,.01,5\ny,.8,.02,6\n")
    run = cli("compare", "s.csv")
    assert run.status == 2
    assert "not a learner: 'acc_mean', 'acc_standard_deviation', 'time_s'" in run.err


@pytest.mark.parametrize("name", ["summary", "results"])
def test_a_runs_own_tables_give_its_ranks(cli, run_here, tmp_path, name):
    datasets = [{"name": f"d{n}", "use": "synthetic", "params": {"rows": 40 + n}} for n in range(2)]
    split = {"use": "random", "params": {"repeats": 2}}
    suite = {"datasets": datasets, "learners": ["logistic", "majority"]}
    results = run_here(suite | {"protocol": {"split": split, "tune": "none"}})
    assert cli("compare", f"out/{name}.csv", "--out", "again").status == 0
    means = results.summary.groupby("learner")["mean"].mean()
    pairs = pd.read_csv(tmp_path / "again/comparison-pairs.csv")
    assert pairs.difference.tolist() == pytest.approx([means["logistic"] - means["majority"]])


def test_an_edited_output_is_kept_and_an_outdated_diagram_goes(cli, tmp_path):
    WIDE.to_csv(tmp_path / "nine.csv")
    WIDE[:3].to_csv(tmp_path / "three.csv")
    cli("compare", "nine.csv", "--out", ".")
    (tmp_path / "comparison.md").write_text("mine")
    assert "is comparison.new.md" in cli("compare", "three.csv", "--out", ".").err
    assert (tmp_path / "comparison.md").read_text() == "mine"
    assert not (tmp_path / "comparison.pdf").exists()
