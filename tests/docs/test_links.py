import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))


def targets(page):
    found = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    return {(page.parent / link).resolve() for link in found}


def test_every_link_leads_to_a_file():
    pages = [*ROOT.glob("*.md"), *MANUAL, ROOT / "reports" / "published" / "README.md"]
    pages.append(ROOT / "benchmarks" / "README.md")
    assert [(page.name, to) for page in pages for to in targets(page) if not to.exists()] == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in MANUAL} - targets(ROOT / "README.md") == set()
