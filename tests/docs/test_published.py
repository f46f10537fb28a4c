"""The reports in reports/published/ are whole, unedited, and what today's code gives."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from mvbench import run
from mvbench.io import sha256_of
from mvbench.planning.describe import study
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import shipped_references, shipped_suites

PUBLISHED = Path(__file__).parents[2] / "reports" / "published"
BENCHMARKS = sorted(shipped_references().keys() - {"study"})


@pytest.fixture(params=sorted(shipped_suites().keys() - {"quickstart", *BENCHMARKS}))
def folder(request):
    return PUBLISHED / request.param


@pytest.fixture
def manifest(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def test_every_cell_succeeded(manifest):
    assert [status for status, count in manifest["cells"].items() if count] == ["ok"]


def test_the_suite_has_not_changed_since(folder, manifest):
    for each in manifest["suite"]["learners"]:
        each["params"].pop("cache_size", None)  # Its default changes no optimum.
    # Both are filled in today, since a learner may have gained a parameter with a default.
    then, now = (
        study(load_suite(each), [], [], [], "").suite
        for each in (manifest["suite"], shipped_suites()[folder.name])
    )
    assert then == now, f"run: make publish-{folder.name}"


def test_the_files_are_as_the_run_wrote_them(folder, manifest):
    digests = {
        path.relative_to(folder).as_posix(): sha256_of(path)
        for path in folder.rglob("*.*")
        if path.name != "manifest.json"
    }
    figures = re.findall(r"\]\((figures/.+?)\)", (folder / "report.md").read_text(encoding="utf-8"))
    assert digests.keys() >= {"report.md", "summary.csv", "tests.csv", *figures}
    assert digests.items() <= manifest["files"].items()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("suite", "dataset"),
    [("paper", "ionosphere"), ("hypertext", "universities")],
)
def test_todays_learners_give_the_published_scores(suite, dataset, tmp_path, request):
    def means(folder):
        summary = pd.read_csv(folder / "summary.csv", index_col="learner")
        return summary.loc[summary.dataset == dataset, "mean"]

    if dataset != "ionosphere":
        request.getfixturevalue("real_data")
    then = means(PUBLISHED / suite)
    run(suite, tmp_path, jobs=1, datasets=dataset)
    # The tolerance allows for a tie that another machine's rounding breaks the other way.
    expected = pytest.approx(then.to_dict(), abs=1e-3)
    assert means(tmp_path).to_dict() == expected, f"run: make publish-{suite}"


def test_no_file_names_a_local_folder(folder):
    for path in folder.glob("*.*"):
        text = path.read_text(encoding="utf-8")
        assert not re.findall(r"""(?:^|[\s"'(=,])(?:/[\w.-]+/|[A-Z]:\\)\S*""", text), path.name


@pytest.mark.parametrize("name", BENCHMARKS)
def test_the_leaderboard_is_that_of_the_shipped_reference(name):
    pages = PUBLISHED.glob("*/leaderboard.json")
    made_from = [json.loads(page.read_bytes())["reference"] for page in pages]
    files = shipped_references()[name].rglob("*.npz")
    assert {path.name: sha256_of(path) for path in files} in made_from, "run: make leaderboard"
