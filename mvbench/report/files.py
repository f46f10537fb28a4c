"""The files of a report, and what its manifest says of the run."""

from pathlib import Path
from typing import Any

from mvbench.analysis.findings import Findings
from mvbench.analysis.results import Results
from mvbench.report.blocks import Figure
from mvbench.report.figures import FigurePlan, plan_figures, plan_prediction_figures
from mvbench.report.folder import FIGURES, OutputFolder
from mvbench.report.formats import bibtex, csv_text, html, latex, markdown
from mvbench.report.local_paths import without_folders
from mvbench.report.sections.bibliography import citations
from mvbench.wording import listed

_MANIFEST = "manifest.json"
_FRAMES = ("results", "summary", "tests", "ranks", "across", "conditions", "sweeps", "clusters")
_DOCUMENTS = ("report.md", "report.html", "table.tex", "references.bib")
OUTPUT_NAMES = (*(f"{name}.csv" for name in _FRAMES), *_DOCUMENTS, FIGURES, _MANIFEST)


def report_folder(path: Path) -> OutputFolder:
    """A run's folder, with the record of its last report."""
    return OutputFolder(path, _MANIFEST)


def write_report(results: Results, *, figures: bool = True) -> None:
    """Write every output into the results' folder, beside any file that has been edited.

    A figure is drawn only if its content has changed. Without `figures`, it is left out instead.
    """
    folder = report_folder(results.folder)
    files: dict[str, bytes] = {}
    plans = []
    for plan in plan_figures(results.findings) + plan_prediction_figures(results):
        if drawn := _drawn_before(folder, plan) or (plan.render() if figures else None):
            plans.append(plan)
            files |= {_figure_file(plan, suffix): content for suffix, content in drawn.items()}
    pngs = {plan.name: files[_figure_file(plan, "png")] for plan in plans}
    shown = [Figure(plan.name, plan.caption + _stored_remark(results.findings)) for plan in plans]
    files |= {name: text.encode() for name, text in _texts(results, shown, pngs).items()}
    folder.write(files, _manifest_facts(results, plans))


def _drawn_before(folder: OutputFolder, plan: FigurePlan) -> dict[str, bytes] | None:
    """The figure's files by suffix, if they are there and show what the plan would draw."""
    if folder.recorded("figures").get(plan.name) != plan.key:
        return None
    pdf, png = (folder.untouched(_figure_file(plan, suffix)) for suffix in ("pdf", "png"))
    return {"pdf": pdf, "png": png} if pdf and png else None


def _stored_remark(findings: Findings) -> str:
    """A sentence for a caption, on which learners' results are stored."""
    if not findings.stored:
        return ""
    fitted = [each.name for each in findings.study.learners if not each.stored]
    but = f" but those of {listed(fitted, 4)}" if fitted else ""
    return f" All results{but} are stored in '{findings.study.against}'."


def _texts(results: Results, figures: list[Figure], pngs: dict[str, bytes]) -> dict[str, str]:
    findings = results.findings
    messages = {name: results.scores[name].map(without_folders) for name in ("reason", "warnings")}
    scores = results.scores.assign(**messages)
    frames = {"results": scores, "summary": results.summary, "tests": results.tests}
    if findings.rankings:
        frames |= {"ranks": results.ranks, "across": results.across}
    further = {"conditions": results.conditions, "sweeps": results.sweeps}
    further["clusters"] = results.clusters
    frames |= {name: frame for name, frame in further.items() if len(frame)}
    return {
        **{f"{name}.csv": csv_text.render(frame) for name, frame in frames.items()},
        "report.md": markdown.render(findings, figures),
        "report.html": html.render(findings, figures, pngs),
        **latex.render(findings),
        "references.bib": bibtex.render(citations(findings)),
    }


def _manifest_facts(results: Results, plans: list[FigurePlan]) -> dict[str, Any]:
    study = results.findings.study
    return {
        "name": study.name,
        "seed": study.suite.get("seed"),
        "suite": study.suite,
        "checksums": {dataset.name: dataset.checksums for dataset in study.datasets},
        "environment": study.environment,
        "cells": results.counts,
        "figures": {plan.name: plan.key for plan in plans},
    }


def _figure_file(plan: FigurePlan, suffix: str) -> str:
    return f"{FIGURES}/{plan.name}.{suffix}"
