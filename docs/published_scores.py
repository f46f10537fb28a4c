"""The manual's tables of results, as rows of text read from `reports/published/`."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from mvbench import wording
from mvbench.analysis.across import Ranking, rank_learners
from mvbench.wording import PERCENT

PUBLISHED = Path(__file__).parents[1] / "reports" / "published"

Rows = list[list[str]]


def frame(suite: str, name: str) -> pd.DataFrame:
    return pd.read_csv(PUBLISHED / suite / f"{name}.csv", dtype={"train_size": str})


def settings(suite: str) -> dict[str, Any]:
    return json.loads((PUBLISHED / suite / "manifest.json").read_bytes())["suite"]


def ranking(suite: str, size: str | None = None) -> Ranking:
    """Today's tests across data sets, on the published means."""
    summary = frame(suite, "summary")
    summary = summary if size is None else summary[summary.train_size == size]
    means = summary.pivot(index="dataset", columns="learner", values="mean").to_dict("index")
    across = frame(suite, "across")
    return rank_learners(
        means,
        higher_is_better=True,
        alpha=settings(suite)["compare"]["alpha"],
        baseline=dict(zip(across.a, across.b, strict=True)),
        controls=["majority"],
    )


def pairs(suite: str) -> Rows:
    """Each learner against its baseline over all data sets, from the largest gain down."""
    found = sorted(ranking(suite).pairs, key=lambda pair: -pair.difference)
    header = ["learner", "against", "mean difference", "95% interval", "wins / ties / losses"]
    rows = [[*header, "p (Holm)"]] + [
        [
            f"`{pair.a}`",
            f"`{pair.b}`",
            PERCENT.difference(pair.difference),
            PERCENT.interval(pair.low, pair.high),
            f"{pair.wins} / {pair.ties} / {pair.losses}",
            wording.p_value(pair.p_adjusted),
        ]
        for pair in found
    ]
    return rows if len({pair.b for pair in found}) > 1 else [[row[0], *row[2:]] for row in rows]


def leaderboard_heads() -> Rows:
    """Each leaderboard's first three learners, and its baseline, which has no difference."""
    boards = {
        "leaderboard": "classification: accuracy",
        "leaderboard-regression": "regression: R²",
        "leaderboard-clustering": "clustering: ARI",
    }
    names = ["difference", "error ratio", "wins/ties/losses"]
    found = [["leaderboard", "learner", "score", *names]]
    for folder, title in boards.items():
        header, *rows = json.loads((PUBLISHED / folder / "leaderboard.json").read_bytes())["table"]
        link = f"[{title}](reports/published/{folder}/README.md)"
        for at, row in enumerate(rows):
            if at < 3 or not row[header.index("difference")]:
                found.append(["" if at else link, *row[:2], *(row[header.index(n)] for n in names)])
    return found


def oracle_means() -> Rows:
    """Each clusterer's mean ARI over the data sets, by what chose its setting."""
    summary = frame("oracle", "summary")
    means = summary[summary.train_size == "0.8"].groupby("learner")["mean"].mean()
    endings = {"default": "", "by silhouette": "-tuned", "by labels": "-tuned[oracle]"}
    return [["clusterer", *endings]] + [
        [f"`{name}`", *(PERCENT.score(means[name + ending]) for ending in endings.values())]
        for name in settings("oracle")["compare"]["baseline"].values()
    ]


def pairs_by_size(suite: str) -> Rows:
    """Each learner's mean difference from its baseline, with its interval, at each size."""
    sizes = frame(suite, "summary").train_size.unique()
    by_size = [{pair.a: pair for pair in ranking(suite, size).pairs} for size in sizes]
    rows = [["learner", "against", *map(wording.train_size, sizes)]]
    for a, b in settings(suite)["compare"]["baseline"].items():
        cells = [
            f"{PERCENT.difference(pair.difference)} ({PERCENT.interval(pair.low, pair.high)})"
            for pair in (sized[a] for sized in by_size)
        ]
        rows.append([f"`{a}`", f"`{b}`", *cells])
    return rows


def scores(suite: str) -> Rows:
    """Mean ± standard deviation in percent, with the paper's figures if the suite has them."""
    summary = frame(suite, "summary")
    learners = list(summary.learner.unique())
    by_size = summary.train_size.nunique() > 1
    papers = (settings(suite)["published"] or {}).get("scores", {})
    rows = [["training size" if by_size else "data set", *learners]]
    for key, found in summary.groupby("train_size" if by_size else "dataset", sort=False):
        ours = {r.learner: (r.mean, r.std) for r in found.itertuples()}
        name = wording.train_size(key) if by_size else f"`{key}`"
        rows.append([name, *(PERCENT.score(*ours[learner]) for learner in learners)])
        if theirs := papers.get(key):
            rows.append(["*published*", *(f"*{PERCENT.as_given(*theirs[n])}*" for n in learners)])
    return rows
