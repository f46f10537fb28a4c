import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from mvbench.report import markdown, terminal
from mvbench.report.files import OUTPUT_NAMES, write_report
from mvbench.store.records import DatasetRecord, LearnerRecord, Published


@pytest.mark.parametrize("render", [terminal.render, markdown.render])
def test_reports_give_scores_published_figures_verdicts_and_notes(results_of, render):
    skills = {"weak": 0.3, "twin": 1, "base": 1}
    results = results_of(
        skills,
        baseline="base",
        learners=tuple(LearnerRecord(n, n, transductive=n == "twin") for n in skills),
        datasets=(DatasetRecord("toy", "toy", notes=("Of the data.",)),),
        published=Published("Table 1", {"toy": {"base": (89.85, 2.04)}}),
        notes=("Of the suite.",),
    )
    text = re.sub(r"[ |]+", " ", render(results.findings))
    for expected in (
        "base 100.00 ± 0.00 89.85 ± 2.04",
        "< 0.001 weak is worse",
        "0.00 to 0.00 1.000 no significant difference",
        *("twin†", "Table 1", "Of the data.", "Of the suite."),
    ):
        assert expected in text


@pytest.mark.parametrize(
    "name", ["a_b & 50% <i>x</i>|y", "*a* _b_ `c` [d](e) ~~f~~ &amp; \\", "1. x", "- x", "# x #"]
)
def test_names_stay_text_in_markdown(results_of, name):
    results = results_of({name: 0.7, "b": 0.8}, notes=(name,))
    page = MarkdownIt().enable(["table", "strikethrough"]).render(markdown.render(results.findings))
    assert f"<td>{html.escape(name)}</td>" in page
    assert f"<li>{html.escape(name)}</li>" in page


@pytest.mark.parametrize("sizes", [("0.1",), ("0.1", "0.2")])
@pytest.mark.parametrize("stem", ["m", "long-name" * 15, "学习" * 30])
def test_the_terminal_fits_100_columns(results_of, stem, sizes):
    skills = {f"{stem}{i}": 0.5 + i / 50 for i in range(20)}
    results = results_of(skills, sizes=sizes, splits=2, rows=50, notes=(stem * 3,))
    text = terminal.render(results.findings)
    assert max(map(cell_len, text.splitlines())) <= 100
    assert all(f"{100 * mean:.2f} ±" in text for mean in results.summary["mean"])


def test_files_have_the_documented_columns_and_no_formula(results_of):
    results = results_of({"=1+1": 0.5, "b": 0.9})
    write_report(results)
    folder = results.folder
    assert {path.name for path in folder.iterdir()} == {*OUTPUT_NAMES, "results.db"}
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


def test_a_write_that_fails_leaves_the_old_files_whole(results_of, monkeypatch):
    results = results_of({"only": 0.5})
    write_report(results)
    before = {path: path.read_bytes() for path in results.folder.iterdir()}

    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError("no space left")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        write_report(results)
    assert {path: path.read_bytes() for path in results.folder.iterdir()} == before
