import shutil

import pytest

from mvbench.records import DatasetRecord
from mvbench.report.files import write_report

NAME = "a_b & 50% <i>x</i>|y"


@pytest.fixture
def tab():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 375, "height": 700}, offline=True)
        browser.close()


def test_the_page_stands_alone_keeps_names_as_text_and_fits_a_phone(results_of, tab, tmp_path):
    skills = {NAME: 0.9, "=1+1": 0.9, "long" * 20: 0.5, '"><b>学习': 0.6}
    datasets = (DatasetRecord("<s>toy</s>", "toy"),)
    write_report(results_of(skills, datasets=datasets, splits=3, notes=("note" * 50,)))
    alone = tmp_path / "elsewhere" / "report.html"
    alone.parent.mkdir()
    shutil.copy(tmp_path / "report.html", alone)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(alone.as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")

    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert tab.locator("script, i, b, s").count() == 0
    assert tab.locator("h2").all_inner_texts()[:2] == ["Scores", "Findings"]
    table = tab.locator("table").first
    assert table.locator("thead th").all_inner_texts() == ["data set", *skills]
    assert (table.locator("td.best").count(), table.locator("td.tied").count()) == (1, 1)
    assert table.locator("u").count() == table.locator("td.tied u").count() == 1
    widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(list(tmp_path.glob("figures/*.png"))) > 0 and all(widths)
    assert table.bounding_box()["width"] > 375
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_leaderboard_fits_the_window_and_sorts_by_a_click(results_of, tab, tmp_path):
    skills = {f"a-long-name-{n}": 0.5 + 0.04 * n for n in range(11)}
    datasets = tuple(DatasetRecord(f"d{n}", f"d{n}") for n in range(5))
    results = results_of(skills, datasets=datasets, splits=2, baseline="a-long-name-5")
    write_report(results, figures=False)
    tab.set_viewport_size({"width": 800, "height": 700})
    tab.goto((tmp_path / "report.html").as_uri())
    table = tab.locator("table").first
    assert table.evaluate("table => table.offsetWidth <= table.parentNode.clientWidth")
    orders = []
    for title in ("difference", "difference", "mean rank", "learner", "learner"):
        table.get_by_role("button", name=title).click()
        orders.append([text.split()[1] for text in table.locator("tbody th").all_inner_texts()])
    rising = list(skills)
    assert orders == [rising, rising[::-1], rising[::-1], rising[::-1], rising]
