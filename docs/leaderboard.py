"""Writes the leaderboards in reports/published from the shipped references.

    python docs/leaderboard.py [REFERENCE ...]

It needs all the data sets.
"""

import json
import shutil
import sys
from pathlib import Path

import mvbench
from mvbench.analysis.leaderboard import FEWEST_DATASETS
from mvbench.io import sha256_of
from mvbench.report.blocks import Block, Bullets, Figure, Heading, Paragraph
from mvbench.report.figures import plan_figures
from mvbench.report.formats import markdown
from mvbench.report.sections.leaderboard import domain_table, leaderboard_notes, leaderboard_table
from mvbench.report.sections.overview import overview_parts
from mvbench.suite.lookup import shipped_references

REPORTS = Path(__file__).parents[1] / "reports"
FIGURES = ("leaderboard", "accuracy-vs-time", "score-vs-time")
SUBJECTS = {
    "benchmark": "classification",
    "benchmark-regression": "regression",
    "benchmark-clustering": "clustering",
    "benchmark-large": "classification with many rows",
    "noisy-labels": "classification with wrong labels",
}
OPENING = """\
# Leaderboard of {subject}

The [benchmark](../../../docs/benchmark.md) has the protocol, and how to send in a learner.
[Findings](../../../docs/findings.md) discusses the results, and [summary.csv](summary.csv) has each
data set's scores. `make leaderboard` writes this page.

"""


def digests(reference: str) -> dict[str, str]:
    """Of the reference's files, so that a test can tell when the page is stale."""
    files = sorted(shipped_references()[reference].rglob("*.npz"))
    return {path.name: sha256_of(path) for path in files}


def publish(reference: str) -> None:
    name = f"leaderboard-{reference}".replace("-benchmark", "")
    results = mvbench.run({"name": name, "against": reference}, REPORTS / name)
    findings, out = results.findings, REPORTS / "published" / name
    if lacking := [each.name for each in findings.study.datasets if not each.rows]:
        raise SystemExit(f"The leaderboard needs all the data sets, and lacks {lacking}.")
    board = findings.leaderboard
    figures = [Figure(p.name, p.caption) for p in plan_figures(findings) if p.name in FIGURES]
    (out / "figures").mkdir(parents=True, exist_ok=True)
    for file in ("summary.csv", *(f"figures/{each.name}.png" for each in figures)):
        shutil.copyfile(results.folder / file, out / file)
    table = leaderboard_table(findings, board)
    blocks: list[Block] = [table, Paragraph(" ".join(leaderboard_notes(findings, board)))]
    if len(board.datasets) < FEWEST_DATASETS:  # So few data sets are best read one by one.
        blocks = [*overview_parts(findings, "Bold")[0].blocks, *blocks]
    else:
        blocks += [Heading("By domain"), domain_table(findings, board)]
    blocks += [Heading("Figures"), *figures, Heading("Notes"), Bullets(findings.study.notes)]
    page = OPENING.format(subject=SUBJECTS[reference]) + markdown.render_blocks(blocks)
    (out / "README.md").write_text(page, encoding="utf-8")
    rows = [[entry.text for entry in row] for row in (table.titles, *table.entries)]
    content = {"reference": digests(reference), "table": rows}
    text = json.dumps(content, indent=1, ensure_ascii=False)
    (out / "leaderboard.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    for each in sys.argv[1:] or SUBJECTS:
        publish(each)
