import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import special
from sklearn.metrics import roc_auc_score

from mvbench import InputError, Split, Unsuitable
from mvbench.planning.plan import Selection
from mvbench.records import Predictions
from mvbench.store.packed import Answer, Packed
from mvbench.submission.answers import answer
from mvbench.submission.packing import pack
from mvbench.submission.verifying import verify
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import find_reference
from mvbench.tasks import CLASSIFICATION
from mvbench.tasks.classes.rounding import restored, rounded

STUDY = {
    "protocol": {"split": {"use": "kfold", "params": {"folds": 2}}, "tune": "none"},
    "datasets": [
        {"use": "synthetic", "name": n, "params": {"rows": r}} for n, r in [("a", 80), ("b", 60)]
    ],
    "learners": ["majority"],
}


@pytest.fixture
def mine(run_here, tmp_path):
    pack(run_here(STUDY, "first").folder, tmp_path / "reference")
    return {"against": tmp_path / "reference", "learners": [{"use": "logistic", "name": "My/λ"}]}


def failures(suite, folder):
    found = list(verify(load_suite(suite), find_reference(folder), Selection()))
    assert found
    return " ".join(each.text for each in found if not each.passed)


def test_probabilities_keep_their_logarithms_and_their_zeros():
    P = np.random.default_rng(0).dirichlet([0.2] * 5, 5000) * [1, 1, 1, 1, 0]
    P /= P.sum(axis=1, keepdims=True)
    found = restored(*rounded(P), P.argmax(axis=1))
    assert not found[:, 4].any() and found.sum(axis=1) == pytest.approx(1)
    assert -np.log(found[:, :4]) == pytest.approx(-np.log(P[:, :4]), rel=0.042, abs=0.03)
    assert np.log(found[:, 0]).mean() == pytest.approx(np.log(P[:, 0]).mean(), rel=1e-3)


@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize("evenness", [0.01, 1, 100])
def test_rounding_keeps_the_most_probable_class_and_its_probability(classes, evenness):
    P = np.random.default_rng(0).dirichlet([evenness] * classes, 5000)
    found = restored(*rounded(P), P.argmax(axis=1))
    assert (found.argmax(axis=1) == P.argmax(axis=1)).all()
    second, first = np.sort(P, axis=1).T[-2:]
    clear = first > 1.2 * second
    assert found.max(axis=1)[clear] == pytest.approx(first[clear], abs=5e-5)
    assert found.max(axis=1) == pytest.approx(first, abs=0.01)


@pytest.mark.parametrize("slope", [0.003, 0.05, 2])
def test_rounded_probabilities_rank_rows_as_before_or_not_at_all(slope):
    y = np.arange(600) % 2
    p = special.expit(slope * (np.random.default_rng(0).normal(size=600) + 2 * y - 1))
    codes, rests = rounded(np.column_stack([1 - p, p]))
    answer = Answer(y[None], {"probabilities": codes, "rests": rests})
    scores = answer.on(CLASSIFICATION, Predictions(y, y, y, {"labels": y})).arrays.get("scores")
    assert (scores is None) == (slope < 1)
    if scores is not None:
        assert roc_auc_score(y, scores[:, 1]) == pytest.approx(roc_auc_score(y, p), abs=1e-3)


def test_a_submission_is_verified_and_joins_the_reference_as_one_file(run_here, mine, tmp_path):
    index, file = pack(run_here(mine).folder, tmp_path / "sent")
    assert not failures(mine, index.parent)
    file.rename(mine["against"] / "learners" / file.name)
    assert sorted(Packed.read(mine["against"]).learners) == ["My/λ", "majority"]


def test_results_of_another_learner_or_of_too_few_data_sets_fail(run_here, mine, tmp_path):
    pack(run_here(mine).folder, tmp_path / "sent")
    other = mine | {"learners": [{"use": "majority", "name": "My/λ"}]}
    found = failures(other, tmp_path / "sent")
    assert "not the one that was run" in found and "predictions differ" in found
    pack(run_here(mine, "part", datasets="a").folder, mine["against"])
    assert failures(STUDY | {"learners": mine["learners"]}, mine["against"]).endswith(
        "My/λ lacks results on b."
    )


def test_another_protocol_neither_verifies_nor_joins(run_here, mine, tmp_path):
    folder = run_here(STUDY | {"seed": 1, "learners": mine["learners"]}).folder
    with pytest.raises(InputError, match="'seed' is 0 in one and 1 in the other"):
        pack(folder, mine["against"])
    file = pack(folder, tmp_path / "sent")[1]
    assert "does not follow the reference" in failures(mine, tmp_path / "sent")
    file.rename(mine["against"] / "learners" / file.name)
    with pytest.raises(InputError, match="was run on other rows of 'a'"):
        Packed.read(mine["against"])


def test_packing_again_changes_nothing_and_never_replaces_other_results(run_here, mine, tmp_path):
    [path] = pack(tmp_path / "first", mine["against"])
    before = path.read_bytes()
    with pytest.raises(InputError, match="has other results"):
        pack(run_here(STUDY, "part", datasets="a").folder, mine["against"])
    assert path.read_bytes() == before


def test_a_learners_file_has_no_scores_and_no_paths(run_here, mine, tmp_path):
    with zipfile.ZipFile(pack(run_here(mine).folder, tmp_path / "sent")[1]) as archive:
        about = archive.read("about.npy")
    assert b'"accuracy":' not in about and str(Path(__file__).parents[2]).encode() not in about


@pytest.mark.parametrize("name", ["reference.npz", "learners/majority.npz"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-40], lambda b: b[:300] + bytes(9) + b[309:], lambda b: b""]
)
def test_damage_is_named(mine, name, damage):
    path = mine["against"] / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"against: .*{path.name} is damaged"):
        load_suite(mine)


def test_repeated_rows_survive_and_data_that_could_not_be_split_is_left_out(run_here, tmp_path):
    def bootstrap(rows, seed):
        if len(rows) < 70:
            raise Unsuitable("too few")
        yield Split(np.arange(100) % 50, np.arange(50, len(rows)))

    study = STUDY | {"protocol": {"split": bootstrap, "tune": "none"}}
    pack(run_here(study).folder, tmp_path / "sent", suite=load_suite(study))
    [(name, rows)] = Packed.read(tmp_path / "sent").rows.items()
    [(_, (train, *_))] = rows.splits.values()
    assert name == "a" and train.tolist() == sorted(np.arange(100) % 50)


def test_a_file_that_moved_is_still_verified(run_here, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n" + "".join(f"{at * 0.618 % 1},{at % 2}\n" for at in range(30)))
    entry = {"use": "file", "params": {"path": str(path), "label": "y"}, "distinct": True}
    pack(run_here(STUDY | {"datasets": [entry]}, "first").folder, tmp_path / "reference")
    moved = {"use": "file", "params": {"path": str(path.rename(tmp_path / "b.csv"))}}
    suite = {"against": tmp_path / "reference", "datasets": [moved], "learners": ["logistic"]}
    pack(run_here(suite).folder, tmp_path / "sent")
    assert not failures(suite, tmp_path / "sent")


def test_a_pack_without_fine_confidences_is_verified_at_its_own_rounding(
    run_here, monkeypatch, tmp_path
):
    """Probabilities this even tie in a byte, which changes the calibration error."""
    learner = {"use": "logistic", "params": {"c": 1e-4, "scale": "views"}, "grid": {}}
    suite = {
        "protocol": {"split": {"use": "kfold", "params": {"folds": 2}}, "metrics": ["ece"]},
        "datasets": [{"use": "mfeat", "sample": 200}],
        "learners": [learner],
    }

    def as_the_release(cells, outcomes, scorer):
        found = {cell: answer(rows, outcomes[cell], scorer, False) for cell, rows in cells.items()}
        for each in found.values():
            del each.columns["rests"]
        return found

    monkeypatch.setattr("mvbench.submission.packing.answers_of", as_the_release)
    pack(run_here(suite).folder, tmp_path / "old")
    assert not failures(suite, tmp_path / "old")
