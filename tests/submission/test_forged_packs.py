"""A pack that was tampered with, or made another way, fails or is refused.

The files are edited as a forger would edit them, without mvbench.
"""

import io
import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import mvbench
from mvbench import InputError
from mvbench.api import merge_runs
from mvbench.planning.plan import Selection
from mvbench.submission.packing import pack
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference

ROWS, FOLDS, LEVELS = 3000, 3, 5
NOISE = {"use": "noise", "sweep": {"sigma": [0.5, 1, 2, 3]}}
PROTOCOL = {
    "split": {"use": "kfold", "params": {"folds": FOLDS}},
    "tune": "holdout",
    "search": {"use": "random", "params": {"trials": 2}},
    "metrics": ["accuracy", "log-loss"],
    "conditions": [NOISE],
    "timeout": 600,
}
MINE = {"use": "logistic", "name": "mine", "grid": {"c": [0.1, 1, 10]}}


@pytest.fixture
def study(toys):
    def study(learners=("majority",), **protocol):
        return {
            "plugins": [toys],
            "protocol": PROTOCOL | protocol,
            "datasets": [{"use": "blobs", "params": {"rows": ROWS}}],
            "learners": list(learners),
        }

    return study


class Submission:
    """An honest pack of `mine`, and the arrays and records of its file."""

    def __init__(self, suite, results, folder):
        self.suite, self.folder = suite, folder
        _, self.file = pack(results.folder, folder, suite=load_suite(suite))
        self.arrays = dict(np.load(self.file))
        self.about = json.loads(self.arrays["about"].tobytes())
        self.labels = results.predictions(learner="mine").label.to_numpy().reshape(FOLDS, -1)
        self.predicted = self.arrays["predicted"].reshape(FOLDS, LEVELS, -1)
        self.outcomes = [outcome for _, outcome in self.about["cells"]]

    def correct(self, count, level=0):
        for fold, labels in enumerate(self.labels):
            wrong = np.flatnonzero(self.predicted[fold, level] != labels)[:count]
            self.predicted[fold, level, wrong] = labels[wrong]

    def save(self):
        about = np.frombuffer(json.dumps(self.about).encode(), np.uint8)
        np.savez(content := io.BytesIO(), **self.arrays | {"about": about})
        self.file.write_bytes(content.getvalue())

    def failures(self):
        self.save()
        found = verify(load_suite(self.suite), find_reference(self.folder), Selection())
        return " ".join(each.text for each in found if not each.passed)


@pytest.fixture
def reference(run_here, study, tmp_path):
    pack(run_here(study(), "first").folder, tmp_path / "reference", suite=load_suite(study()))
    return tmp_path / "reference"


@pytest.fixture
def sent(run_here, reference, toys, tmp_path):
    suite = {"against": reference, "plugins": [toys], "learners": [MINE]}
    return Submission(suite, run_here(suite), tmp_path / "sent")


def test_an_honest_pack_passes_and_is_told_what_was_not_checked(sent):
    *findings, last = verify(load_suite(sent.suite), find_reference(sent.folder), Selection())
    assert all(each.passed for each in findings)
    assert last.text.startswith("Not checked: the times")


@pytest.mark.parametrize(("level", "place"), [(0, ": "), (2, "under noise 1, ")])
def test_each_condition_has_its_own_allowance(sent, level, place):
    sent.correct(45, level)  # 4.5% of one level, and 0.9% of all.
    found = sent.failures()
    assert f"{place}135 of 3,000 predictions differ" in found and "accuracy is stored as" in found


def test_a_lean_toward_the_labels_fails_within_the_allowance(sent):
    sent.correct(4)
    assert "lean toward the labels: 12 are better than they are here, and 0" in sent.failures()


def test_the_labels_as_probabilities_fail(sent):
    codes = np.where(np.eye(2)[sent.labels], 0, 255)
    sent.arrays["probabilities"] = codes.astype(np.uint8).ravel()
    found = sent.failures()
    assert "probabilities differ" in found and "log-loss is stored as" in found


def test_times_of_a_microsecond_fail(sent):
    for outcome in sent.outcomes:
        outcome["fit_seconds"] = 1e-6
    assert "every stored time" in sent.failures()


def test_a_pack_in_which_every_cell_timed_out_fails(sent):
    for outcome in sent.outcomes:
        outcome["status"] = "timeout"
    assert "every cell timed out" in sent.failures()


def test_a_bad_fold_cannot_be_hidden_as_a_time_out(sent):
    sent.outcomes[-1]["status"] = "timeout"
    assert "'timeout' finishes in good time" in sent.failures()


def test_a_bad_condition_cannot_be_hidden_as_a_failure(sent):
    sent.arrays["predicted"] = sent.predicted[:, :-1].ravel()
    for outcome in sent.outcomes:
        outcome["altered"][-1]["status"] = "failed"
    assert "other conditions" in sent.failures()


def test_a_learners_file_that_the_suite_does_not_name_fails(sent, reference):
    shutil.copy(reference / "learners/majority.npz", sent.file.parent)
    assert "It also holds majority" in sent.failures()


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"search": {"use": "random", "params": {"trials": 3}}}, "'search'"),
        ({"conditions": [NOISE | {"params": {"share": 0.1}}]}, "'conditions.noise'"),
    ],
)
def test_a_file_from_another_protocol_is_refused(
    run_here, study, reference, tmp_path, other, cause
):
    suite = study([MINE], **other)
    _, file = pack(run_here(suite).folder, tmp_path / "sent", suite=load_suite(suite))
    shutil.copy(file, reference / "learners")
    with pytest.raises(InputError, match=f"mine.npz does not belong .* {cause}"):
        find_reference(reference)


def test_a_file_that_does_not_say_its_protocol_is_held_to_the_budget(sent):
    sent.about.pop("study", None)
    sent.outcomes[0]["trials"] *= 2
    with pytest.raises(InputError, match="it tried 4 points, and the protocol allows 2"):
        sent.failures()


EDITED = """
    import mvbench
    from mvbench.learning import ViewGenerator
    from sklearn.linear_model import LogisticRegression

    class Shift(ViewGenerator):
        def _transform(self, X):
            return X.replace(arrays=[A + {generator} for A in X.arrays])

    class Mine(LogisticRegression):
        def predict(self, X):
            return super().predict(X.concatenated() * {learner})

    def blur(test, train, seed):
        return test.replace(arrays=[A * {condition} for A in test.arrays])

    @mvbench.hookimpl
    def mvbench_view_generators():
        return [mvbench.ViewGeneratorSpec("shift", Shift)]

    @mvbench.hookimpl
    def mvbench_conditions():
        return [mvbench.ConditionSpec("blur", blur)]

    @mvbench.hookimpl
    def mvbench_learners():
        return [mvbench.LearnerSpec("mine", Mine)]
"""


@pytest.fixture
def edited(write):
    def edited(generator=1, condition=0.5, learner=1):
        code = EDITED.format(generator=generator, condition=condition, learner=learner)
        return {
            "plugins": [str(write("edited.py", code))],
            "protocol": {"split": PROTOCOL["split"], "tune": "none", "conditions": ["blur"]},
            "datasets": [
                {"use": "synthetic", "name": name, "params": {"rows": rows}, "views": ["shift"]}
                for name, rows in [("a", 60), ("b", 90)]
            ],
            "learners": ["mine"],
        }

    return edited


@pytest.mark.parametrize(
    ("edit", "rows"),
    [({"generator": 1.1}, "the generated rows"), ({"condition": 0.6}, "the rows under 'blur'")],
)
@pytest.mark.parametrize("packed", [True, False])
def test_a_generator_or_condition_that_was_edited_since_is_refused(
    run_here, edited, tmp_path, edit, rows, packed
):
    folder = run_here(edited(), "first").folder
    if packed:
        folder = pack(folder, tmp_path / "sent", suite=load_suite(edited()))[0].parent
    against = {"against": folder, "learners": ["logistic"]}
    assert run_here(against | {"plugins": edited(learner=2)["plugins"]}).counts["ok"] == 12
    with pytest.raises(InputError, match=f"on 'a', {rows} differ"):
        run_here(against | {"plugins": edited(**edit)["plugins"]})


def test_runs_between_which_a_learners_code_changed_are_not_merged(run_here, edited, tmp_path):
    first = run_here(edited(), "a", datasets="a").folder
    second = run_here(edited(learner=2), "b", datasets="b").folder
    with pytest.raises(InputError, match="the code of 'mine' changed between them"):
        merge_runs([first, second], tmp_path / "merged")


def test_a_folder_cannot_pose_as_a_shipped_reference(
    run_here, reference, toys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    reference.rename("benchmark")
    with pytest.raises(InputError, match=r"Write '\./benchmark' for the folder"):
        load_suite({"against": "benchmark"})
    results = run_here({"against": "./benchmark", "plugins": [toys]})
    assert results.findings.study.against == "./benchmark"


def test_a_run_does_not_hide_a_pack(study, reference):
    with pytest.raises(InputError, match="is a packed reference"):
        mvbench.run(study(), reference)


def test_a_pack_of_a_file_has_no_path(run_here, tmp_path):
    path = tmp_path / "my folder" / "a.csv"
    path.parent.mkdir()
    path.write_text("x,y\n" + "".join(f"{at * 0.618 % 1},{at % 2}\n" for at in range(30)))
    data = {"use": "file", "params": {"path": path, "label": "y"}}
    results = run_here({"datasets": [data], "learners": ["majority"]})
    for file in pack(results.folder, tmp_path / "sent"):
        about = np.load(file)["about"].tobytes().decode()
        assert tmp_path.name not in about and "my folder" not in about


def test_a_pack_keeps_the_ranking_of_a_strongly_regularised_model(run_here, study, toys, tmp_path):
    suite = study([MINE | {"grid": {"c": [1e-5]}}], metrics=["roc-auc"], conditions=[])
    first = run_here(suite, "first")
    pack(first.folder, tmp_path / "sent", suite=load_suite(suite))
    expected = [roc_auc_score(r.label, r["p:1"]) for _, r in first.predictions().groupby("split")]
    found = run_here({"against": tmp_path / "sent", "plugins": [toys]}).scores["roc-auc"]
    assert found.tolist() == pytest.approx(expected, abs=1e-3)
