import json
from pathlib import Path

import pandas as pd
import pytest

from mvbench.records import DatasetRecord, MetricRecord, Outcome
from mvbench.report import folder as folder_module
from mvbench.report.figures import FigurePlan
from mvbench.report.files import OUTPUT_NAMES, write_report

ACROSS = {"ranks.csv", "across.csv"}
SKILLS = {"x": 0.5, "y": 0.9}
TWO = (DatasetRecord("a", "a"), DatasetRecord("b", "b"))


@pytest.fixture(autouse=True)
def drawn(monkeypatch):
    """The names of the figures that were drawn. Drawing is slow, and has tests of its own."""
    names = []

    def render(plan):
        names.append(plan.name)
        return {"pdf": b"pdf" + plan.key.encode(), "png": b"png" + plan.key.encode()}

    monkeypatch.setattr(FigurePlan, "render", render)
    return names


def test_files_have_the_documented_columns_and_no_formula(results_of):
    results = results_of({"=1+1": 0.5, "b": 0.9})
    write_report(results)
    folder = results.folder
    empty = {*ACROSS, "conditions.csv", "sweeps.csv", "clusters.csv"}
    assert {path.name for path in folder.iterdir()} == {
        *OUTPUT_NAMES,
        "tables",
        "results.db",
    } - empty
    headers = [(folder / name).read_text("utf-8").split("\n")[0] for name in OUTPUT_NAMES[:3]]
    assert headers == [
        "dataset,learner,train_size,split,status,reason,accuracy,params,fit_seconds,warnings",
        "dataset,learner,train_size,metric,mean,std,n",
        "dataset,train_size,metric,a,b,test,difference,low,high,p,p_adjusted",
    ]
    tests = pd.read_csv(folder / "tests.csv")
    assert (tests.a[0], results.tests.a[0]) == ("'=1+1", "=1+1")
    assert tests.difference[0] == pytest.approx(-0.4, abs=0.05)
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    assert (manifest["seed"], manifest["checksums"]) == (7, {"toy": {"toy.mat": "abc"}})


def test_no_file_names_the_folders_in_a_message(results_of):
    failed = Outcome(
        "failed",
        "OSError: '/home/ann/x.csv'",
        warnings=("UserWarning: see /home/ann/notes",),
        traceback='  File "/home/ann/mine.py", line 6',
    )
    results = results_of(
        SKILLS,
        datasets=(TWO[0], DatasetRecord("b", "b", unavailable="/home/ann/b.mat is damaged")),
        change=lambda cell, ok: failed if cell.learner == "x" else ok,
    )
    write_report(results)
    written = [path for path in results.folder.glob("*.*") if path.name != "results.db"]
    assert not [path.name for path in written if "home/ann" in path.read_text("utf-8")]
    assert "mine.py" in (results.folder / "report.md").read_text("utf-8")
    assert results.scores.reason[0] == failed.reason


def test_a_write_that_fails_leaves_the_old_files_whole(results_of, monkeypatch):
    results = results_of({"only": 0.5})
    write_report(results)
    before = {path: path.read_bytes() for path in results.folder.rglob("*.*")}

    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError("no space left")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        write_report(results)
    assert {path: path.read_bytes() for path in results.folder.rglob("*.*")} == before


def test_only_a_figure_that_changed_or_is_missing_is_drawn_again(results_of, drawn):
    results = results_of(SKILLS)
    write_report(results)
    assert "differences" in drawn
    drawn.clear()
    write_report(results)
    assert not drawn
    (results.folder / "figures/differences.png").unlink()
    write_report(results)
    assert drawn == ["differences"]
    write_report(results_of(SKILLS, splits=3))
    assert drawn.count("differences") == 2


def test_a_report_without_figures_shows_no_stale_one(results_of, drawn):
    write_report(results_of(SKILLS))
    drawn.clear()
    results = results_of(SKILLS, splits=3)
    write_report(results, figures=False)
    assert not drawn and not (results.folder / "figures").exists()
    assert "figures/" not in (results.folder / "report.md").read_text("utf-8")


def test_stale_files_go_but_the_users_stay(results_of, tmp_path):
    many = tuple(DatasetRecord(f"d{at}", f"d{at}") for at in range(7))
    write_report(results_of(SKILLS, datasets=many))
    assert "(figures/critical-difference.png)" in (tmp_path / "report.md").read_text("utf-8")
    users = [tmp_path / name for name in ("figures/mine.png", "across.csv")]
    for path in users:
        path.write_text("mine")
    write_report(results_of(SKILLS))
    assert not [*tmp_path.glob("ranks.csv"), *tmp_path.glob("figures/critical-*")]
    assert [path.read_text() for path in users] == ["mine", "mine"]


@pytest.mark.parametrize("text", ["", "[]", '{"files": 3}'])
def test_a_damaged_manifest_is_replaced(results_of, tmp_path, text):
    results = results_of(SKILLS)
    (tmp_path / "manifest.json").write_text(text)
    write_report(results)
    assert "report.md" in json.loads((tmp_path / "manifest.json").read_bytes())["files"]


@pytest.mark.parametrize(
    ("name", "beside"),
    [
        ("table.tex", "table.new.tex"),
        ("references.bib", "references.new.bib"),
        ("figures/differences.pdf", "figures/differences.new.pdf"),
    ],
)
def test_an_edited_file_is_kept_until_it_is_removed(results_of, tmp_path, name, beside):
    write_report(results_of(SKILLS))
    (tmp_path / name).write_text("mine")
    for splits in (3, 4):
        results = results_of(SKILLS, splits=splits)
        write_report(results)
        assert (tmp_path / name).read_text() == "mine"
    newest = (tmp_path / beside).read_bytes()
    (tmp_path / name).unlink()
    write_report(results)
    assert (tmp_path / name).read_bytes() == newest
    assert not list(tmp_path.rglob("*.new.*"))


def test_the_new_version_may_be_edited_or_take_the_place_of_the_old(results_of, tmp_path):
    tables = tmp_path / "tables"
    for name in ("accuracy.tex", "accuracy.new.tex"):
        write_report(results_of(SKILLS))
        (tables / name).write_text("mine")
    write_report(results_of(SKILLS))
    assert (tables / "accuracy.new.tex").read_text() == "mine"
    (tables / "accuracy.new.new.tex").replace(tables / "accuracy.tex")
    before = (tables / "accuracy.tex").read_text()
    write_report(results_of(SKILLS, splits=3))
    assert (tables / "accuracy.tex").read_text() != before


def test_a_table_that_is_no_longer_needed_is_removed(results_of, tmp_path):
    write_report(results_of(SKILLS), figures=False)
    write_report(results_of(SKILLS, metrics=(MetricRecord("error"),)), figures=False)
    assert [path.name for path in (tmp_path / "tables").iterdir()] == ["error.tex"]


def test_the_command_says_where_the_new_version_is(results_of, cli, tmp_path):
    write_report(results_of(SKILLS))
    assert "Kept" not in cli("report", ".").err
    for name in ("table.tex", "report.html"):
        (tmp_path / name).write_text("mine")
    told = cli("report", ".").err
    assert "Kept table.tex, which seems to have been edited. The new version is table.new" in told
    assert told.endswith("Report: report.new.html\n")


def test_a_report_that_was_cut_short_is_not_taken_for_edits(results_of, tmp_path, monkeypatch):
    write_report(results_of(SKILLS))
    write = folder_module.write_atomically

    def stop_at_the_table(path, content):
        if path.name == "table.tex":
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder_module, "write_atomically", stop_at_the_table)
        write_report(results_of(SKILLS, splits=3))
    write_report(results_of(SKILLS, splits=4))
    assert not list(tmp_path.rglob("*.new.*"))
