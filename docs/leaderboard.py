"""Writes reports/published/leaderboard from the shipped reference. It needs all the data sets.

python docs/leaderboard.py
"""

import json
import shutil
from pathlib import Path

import mvbench
from mvbench.io import sha256_of
from mvbench.report.blocks import Figure, Paragraph
from mvbench.report.figures import plan_figures
from mvbench.report.formats import markdown
from mvbench.report.sections.leaderboard import leaderboard_notes, leaderboard_table
from mvbench.suite.lookup import shipped_references

REPORTS = Path(__file__).parents[1] / "reports"
OUT = REPORTS / "published" / "leaderboard"
FIGURES = ("leaderboard", "accuracy-vs-time")
OPENING = """\
# Leaderboard

The [benchmark](../../../docs/benchmark.md) has the protocol, and how to send in a learner.
[Findings](../../../docs/findings.md) discusses the results, and [summary.csv](summary.csv) has each
data set's scores. `make leaderboard` writes this page.

"""


def digests() -> dict[str, str]:
    """Of the reference's files, so that a test can tell when the page is stale."""
    files = sorted(shipped_references()["benchmark"].rglob("*.npz"))
    return {path.name: sha256_of(path) for path in files}


def main() -> None:
    results = mvbench.run({"name": "leaderboard", "against": "benchmark"}, REPORTS / "leaderboard")
    findings = results.findings
    if lacking := [each.name for each in findings.study.datasets if not each.rows]:
        raise SystemExit(f"The leaderboard needs all the data sets, and lacks {lacking}.")
    table = leaderboard_table(findings, findings.leaderboard)
    notes = leaderboard_notes(findings, findings.leaderboard)
    captions = {plan.name: plan.caption for plan in plan_figures(findings)}
    first, second = (Figure(name, captions[name]) for name in FIGURES)
    (OUT / "figures").mkdir(parents=True, exist_ok=True)
    for name in ("summary.csv", *(f"figures/{name}.png" for name in FIGURES)):
        shutil.copyfile(results.folder / name, OUT / name)
    blocks = [first, table, Paragraph(" ".join(notes)), second]
    (OUT / "README.md").write_text(OPENING + markdown.render_blocks(blocks), encoding="utf-8")
    rows = [[entry.text for entry in row] for row in (table.titles, *table.entries)]
    content = json.dumps({"reference": digests(), "table": rows}, indent=1, ensure_ascii=False)
    (OUT / "leaderboard.json").write_text(content + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
