"""`mvbench compare`."""

import re
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from mvbench.analysis.across import Ranking, rank_learners
from mvbench.cli.messages import tell
from mvbench.errors import InputError, suggest
from mvbench.report.blocks import Block, Bullets, Heading, Paragraph
from mvbench.report.figures import ranking_figure
from mvbench.report.folder import OutputFolder
from mvbench.report.formats import csv_text, markdown, terminal
from mvbench.report.sections.rankings import ranking_blocks
from mvbench.score_table.reading import Choices, read_scores
from mvbench.wording import counted, listed

_LOWER_IS_BETTER = re.compile(
    r"error|loss|\b(err|r?mse|mae|brier|ece|seconds|(run)?time|rank)\b", re.IGNORECASE
)
_DATASETS_NAMED = 40


def compare(
    path: Path,
    choices: Choices,
    lower_is_better: bool | None,
    *,
    baseline: str | None,
    alpha: float,
    out: Path | None,
) -> None:
    """Print the statistics across the data sets of a table of scores."""
    if not 0 < alpha < 1:
        raise InputError(f"--alpha must lie between 0 and 1, not {alpha:g}.")
    table = read_scores(path, choices)
    learners = {name for row in table.scores.values() for name in row}
    if baseline is not None and baseline not in learners:
        raise InputError(f"{path} has no learner '{baseline}'. {suggest(baseline, learners)}")
    if lower_is_better is None:
        lower_is_better = bool(_LOWER_IS_BETTER.search(table.metric.replace("_", " ")))
    ranking = rank_learners(
        table.scores,
        higher_is_better=not lower_is_better,
        alpha=alpha,
        baseline=baseline,
        controls=[name for name in learners if name.casefold() == "majority"],
    )
    if ranking is None:
        raise InputError(
            f"{path}: a comparison needs two learners with scores on the same two data sets or "
            f"more. Learners found: {len(learners)}. Data sets found: {len(table.scores)}."
            + "".join(f"\n{note}" for note in table.notes)
        )
    better, other = ("Lower", "higher") if lower_is_better else ("Higher", "lower")
    blocks: list[Block] = [
        Heading(path.name, level=1),
        Paragraph(
            f"{better} {table.metric or 'score'} is better. If not, use --{other}-is-better."
        ),
        Paragraph(
            f"Compared {counted(len(ranking.mean_ranks), 'learner')} "
            f"({listed(list(ranking.mean_ranks))}) on {counted(len(ranking.datasets), 'data set')} "
            f"({listed(ranking.datasets, _DATASETS_NAMED)})."
        ),
        *([Bullets(table.notes)] if table.notes else []),
        *ranking_blocks(ranking),
    ]
    print(terminal.render_blocks(blocks))
    if out is not None:
        _write(out, ranking, blocks)


def _write(out: Path, ranking: Ranking, blocks: list[Block]) -> None:
    ranks = pd.DataFrame(ranking.mean_ranks.items(), columns=["learner", "mean_rank"])
    texts = {
        "comparison.md": markdown.render_blocks(blocks),
        "comparison-ranks.csv": csv_text.render(ranks),
        "comparison-pairs.csv": csv_text.render(pd.DataFrame(map(asdict, ranking.pairs))),
    }
    files = {name: text.encode() for name, text in texts.items()}
    if ranking.testable:
        drawn = ranking_figure(ranking, "comparison", "Mean rank").render()
        files |= {f"comparison.{suffix}": content for suffix, content in drawn.items()}
    out.mkdir(parents=True, exist_ok=True)
    folder = OutputFolder(out, "comparison-manifest.json")
    folder.write(files, about={})
    tell(*folder.notices())
