import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [*sorted(DOCS.glob("*.md")), DOCS / "suite.schema.json"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_tables_are_up_to_date(page):
    refreshed = runpy.run_path(str(DOCS / "generate.py"))["refreshed"]
    assert page.read_text(encoding="utf-8") == refreshed(page), "run: python docs/generate.py"
