"""Fills the manual's tables from the registry, the suite's models and the published reports.

    python docs/generate.py

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`. This also writes
suite.schema.json. A test fails if any of them is stale.
"""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import api_page
import published_scores
from pydantic import BaseModel

from mvbench import (
    ConditionSpec,
    DatasetSpec,
    LearnerSpec,
    MetricSpec,
    SplitterSpec,
    ViewGeneratorSpec,
)
from mvbench.conformance.battery import CHECKS, CheckResult
from mvbench.registry import profiles
from mvbench.registry.catalogue import Registry
from mvbench.report.blocks import FILLED_MARK
from mvbench.report.sections.overview import FILLED_NOTE
from mvbench.specs import Spec
from mvbench.suite import schema
from mvbench.suite.json_schema import suite_schema
from mvbench.suite.lookup import shipped_suites, summary_of

DOCS = Path(__file__).parent
SCHEMA = DOCS / "suite.schema.json"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md")), SCHEMA]
BLOCK = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "".join(
        f"| {' | '.join(c.replace('|', chr(92) + '|') for c in row)} |\n" for row in lines
    )


def headed(rows: Sequence[Sequence[str]]) -> str:
    return table(rows[0], rows[1:])


def built_in(kind: type[Spec], task: str = "classification") -> list[Spec]:
    registry = Registry(task=task)
    ours = {path.name for path in (DOCS.parent / "plugins").iterdir()}
    return [spec for spec in registry.all(kind) if registry.owner(spec).module in ours]


def parameters(spec: Spec) -> str:
    rows = profiles.parameter_rows(spec)
    return ", ".join(f"`{name}` ({default})" for name, default, _ in rows) or "none"


def section(spec: Spec) -> str:
    """A spec's docstring up to its references and examples, then what it declares."""
    text = re.split(r"\n+(?:References|Examples)\n-+\n", profiles.description(spec))[0]
    summary, _, details = text.partition("\n\n")
    details = f"```text\n{textwrap.dedent(details)}\n```\n\n" if details else ""
    facts = {"Parameters (defaults)": parameters(spec)} | profiles.facts(spec)
    if "Default grid" in facts:
        facts["Default grid"] = re.sub(r"\{.*\}", r"`\g<0>`", facts["Default grid"])
    items = "".join(f"- {heading}: {fact}\n" for heading, fact in facts.items())
    return f"### {spec.name}\n\n{summary}\n\n{details}{items}"


def sections(kind: type[Spec], task: str = "classification") -> str:
    return "\n".join(map(section, built_in(kind, task)))


def overview(kind: type[Spec]) -> str:
    return table(
        ["name", "what it is"], [(f"[{s.name}](#{s.name})", s.summary) for s in built_in(kind)]
    )


def leaderboard_head() -> str:
    text = headed(published_scores.leaderboard_heads())
    return f"{text}\n{FILLED_NOTE}\n" if FILLED_MARK in text else text


def learner_abilities() -> str:
    titles = {"missing_views": "absent views", "kernels": "kernel views", "weights": "weights"}
    specs = built_in(LearnerSpec)
    rows = [
        (title, ", ".join(f"`{spec.name}`" for spec in specs if getattr(spec, ability)))
        for ability, title in titles.items()
    ]
    return table(["what", "learners"], rows)


def datasets() -> str:
    return table(
        ["name", "what it is", "credit"],
        [(f"`{s.name}`", s.summary, str(s.citation or "")) for s in built_in(DatasetSpec)],
    )


def dataset_sources() -> str:
    specs = [spec for spec in built_in(DatasetSpec) if isinstance(spec, DatasetSpec)]
    files = [(s.name, ", ".join(f"[{f.name}]({f.url})" for f in s.files)) for s in specs if s.files]
    return table(["name", "downloaded from"], [(f"`{name}`", links) for name, links in files])


def metrics(task: str = "classification") -> str:
    specs = built_in(MetricSpec, task)
    rows = [(f"`{s.name}`", s.summary, *profiles.facts(s).values()) for s in specs]
    return table(["name", "what it is", "better", "needs", "shown"], rows)


def keys(model: type[BaseModel], prefix: str = "") -> list[tuple[str, str, str]]:
    rows = []
    for name, field in model.model_fields.items():
        default = field.default.use if isinstance(field.default, schema.Entry) else field.default
        shown = "" if default in (None, "", [], {}, ()) else f"`{profiles.as_written(default)}`"
        if field.description:
            rows.append(
                (
                    f"`{prefix}{name}`",
                    "required" if field.is_required() else shown,
                    field.description,
                )
            )
    return rows


def suite_keys() -> str:
    parts = {
        "": schema.Suite,
        "datasets[].": schema.DatasetEntry,
        "learners[].": schema.LearnerEntry,
        "protocol.": schema.Protocol,
        "compare.": schema.Compare,
        "published.": schema.PublishedFigures,
        "report.": schema.Report,
    }
    rows = [row for prefix, model in parts.items() for row in keys(model, prefix)]
    return table(["key", "default", "meaning"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "api": api_page.page,
    "checks": lambda: table(
        ["check", "rule"], [(f"`{name}`", CheckResult(name, "passed").rule) for name in CHECKS]
    ),
    "clusterers": lambda: sections(LearnerSpec, "clustering"),
    "clustering-metrics": lambda: metrics("clustering"),
    "conditions": lambda: sections(ConditionSpec),
    "dataset-sources": dataset_sources,
    "datasets": datasets,
    "few-labels": lambda: headed(published_scores.pairs_by_size("few-labels")),
    "leaderboard-head": leaderboard_head,
    "learner-abilities": learner_abilities,
    "learner-overview": lambda: overview(LearnerSpec),
    "learners": lambda: sections(LearnerSpec),
    "metrics": metrics,
    "noisy-view": lambda: headed(published_scores.pairs("noisy-view")),
    "ocr": lambda: headed(published_scores.scores("ocr")),
    "ocr-small": lambda: headed(published_scores.scores("ocr-small")),
    "oracle": lambda: headed(published_scores.oracle_means()),
    "paper": lambda: headed(published_scores.scores("paper")),
    "regression-metrics": lambda: metrics("regression"),
    "regressors": lambda: sections(LearnerSpec, "regression"),
    "splitters": lambda: sections(SplitterSpec),
    "study": lambda: headed(published_scores.pairs("study")),
    "suite-keys": suite_keys,
    "suites": lambda: table(
        ["name", "what it asks"], [(f"`{n}`", summary_of(p)) for n, p in shipped_suites().items()]
    ),
    "view-overview": lambda: overview(ViewGeneratorSpec),
    "views": lambda: sections(ViewGeneratorSpec),
}


def refreshed(page: Path) -> str:
    """The file's text with all that is generated up to date."""
    if page.name == SCHEMA.name:
        return json.dumps(suite_schema(), indent=2) + "\n"
    text = page.read_text(encoding="utf-8")
    return BLOCK.sub(lambda found: found[1] + TABLES[found[2]]() + found[3], text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page), encoding="utf-8")
