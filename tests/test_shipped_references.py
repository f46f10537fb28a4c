"""The references in suites/references are small, whole, and what today's code gives."""

from dataclasses import replace

import pytest

from mvbench.planning.describe import study
from mvbench.planning.plan import Selection, make_plan
from mvbench.store.differences import mismatch
from mvbench.submission import refitted
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference, shipped_references

each_reference = pytest.mark.parametrize("name", shipped_references())
SMALL_SETS = ["msrc", "msrc[rate=0.5]", "msrc[label_noise=0.4]", "soil-carbon", "pendigits"]


def test_they_fit_the_wheel():
    files = [path for folder in shipped_references().values() for path in folder.rglob("*.npz")]
    assert 0 < sum(path.stat().st_size for path in files) <= 20_000_000


@each_reference
def test_every_learner_has_every_cell(name):
    reference = find_reference(name)
    splits = sum(len(rows.splits) for rows in reference.rows.values())
    assert len(reference.cells) == splits * len(reference.learners)
    assert {each.status for each in reference.cells.values()} <= {"ok", "timeout"}


@pytest.mark.parametrize("name", ["benchmark", "benchmark-regression", "benchmark-large"])
def test_every_learner_of_the_benchmark_keeps_the_budget(name):
    reference = find_reference(name)
    budget = reference.study.suite["protocol"]["search"]["params"]["trials"]
    assert max(len(each.trials) for each in reference.cells.values()) <= budget


@each_reference
def test_the_suite_is_the_one_that_was_run(name):
    stored, suite = find_reference(name).study, load_suite(name)
    # Both are filled in today, since a learner may have gained a parameter with a default.
    ours = {each.name for each in suite.learners}
    entries = [each for each in stored.suite["learners"] if each["name"] in ours]
    for each in entries:
        each["params"].pop("cache_size", None)  # Its default changes no optimum.
    then = study(load_suite(stored.suite | {"learners": entries}), [], [], [], "")
    now = study(suite, [], [], [], "")
    assert not mismatch(then, now)
    assert then.suite["datasets"] == now.suite["datasets"]
    assert all(each in then.suite["learners"] for each in now.suite["learners"])


def test_a_loader_may_gain_a_parameter_that_is_left_unset():
    stored = find_reference("benchmark-regression").study

    def upgraded(**params):
        entries = [each | {"params": each["params"] | params} for each in stored.suite["datasets"]]
        records = tuple(replace(each, key="another") for each in stored.datasets)
        return replace(stored, suite=stored.suite | {"datasets": entries}, datasets=records)

    assert not mismatch(stored, upgraded(new=None))
    assert "made in different ways" in mismatch(stored, upgraded(new=3))


@pytest.mark.slow
def test_stored_learners_run_afresh_give_their_stored_predictions():
    selection = Selection(["mfeat"], ["svm-no-bias", "logistic", "mvda", "naive-bayes"])
    found = list(verify(load_suite("benchmark"), find_reference("benchmark"), selection))
    assert sum(each.checked for each in found) == 8
    assert [each.text for each in found if not each.passed] == []


@pytest.mark.slow
@pytest.mark.long
@each_reference
def test_every_stored_learner_gives_its_stored_predictions_on_one_split(
    real_data, name, monkeypatch
):
    # On another processor round-off may change one prediction, and a split of msrc has only 42.
    monkeypatch.setattr(refitted, "_ROUND_OFF", 1.5 / 42)
    pytest.importorskip("torch")
    pytest.importorskip("lightgbm")
    whole = find_reference(name)
    small = next(each for each in SMALL_SETS if each in whole.rows)
    rows = whole.rows[small]
    first = next(iter(rows.splits))
    one_split = replace(
        whole,
        rows={small: replace(rows, splits={first: rows.splits[first]})},
        cells={c: o for c, o in whole.cells.items() if (c.dataset, c.split) == (small, first[1])},
    )
    suite = load_suite(name)
    # benchmark-large has no small set. Its slowest learners are fitted again in benchmark.
    slow = {c.learner for c, o in one_split.cells.items() if o.total_seconds > 20}
    left_out = slow if name == "benchmark-large" else set()
    learners = [each.name for each in suite.learners if each.name not in left_out]
    found = list(verify(suite, one_split, Selection([small], learners)))
    assert sum("fitted again" in each.text for each in found) == len(learners)
    assert [each.text for each in found if not each.passed] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(shipped_references().keys() - {"benchmark"}))
def test_this_machine_generates_the_rows_that_the_stored_learners_met(real_data, name):
    """A generator that lets the processor break ties makes a reference useless on another."""
    suite = load_suite({"against": name})
    plan = make_plan(suite, {each.name for each in suite.datasets}, offline=True)
    assert len(plan.copies) == len(find_reference(name).cells)


@pytest.mark.slow
def test_every_data_set_is_the_references(real_data, run_here):
    results = run_here({"against": "benchmark"}, learners="majority")
    assert results.counts["ok"] == len(results.scores) == 29 * 5
    shares = {r.name: r.audit.majority for r in results.findings.study.datasets}
    found = results.summary.query("metric == 'accuracy'").set_index("dataset")["mean"]
    assert found.to_dict() == pytest.approx(shares, abs=0.01)
