"""The files of a report."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from mvbench.report import markdown
from mvbench.report.results import Results

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")


def _csv(frame: pd.DataFrame) -> str:
    safe = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map({text: _as_text(text) for text in frame[name].unique()})
    header = [_as_text(name) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def _as_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from reading the text as a formula."""
    # Before Python 3.13 a bare carriage return is written unquoted, and would start a new row.
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{lines}" if _FORMULA.match(text) else lines


def _manifest(results: Results) -> str:
    study = results.findings.study
    manifest = {
        "name": study.name,
        "seed": study.suite.get("seed"),
        "suite": study.suite,
        "checksums": {dataset.name: dataset.checksums for dataset in study.datasets},
        "environment": study.environment,
        "cells": results.counts,
    }
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


_OUTPUTS: dict[str, Callable[[Results], str]] = {
    "results.csv": lambda results: _csv(results.scores),
    "summary.csv": lambda results: _csv(results.summary),
    "tests.csv": lambda results: _csv(results.tests),
    "report.md": lambda results: markdown.render(results.findings),
    "manifest.json": _manifest,
}
OUTPUT_NAMES = tuple(_OUTPUTS)


def write_report(results: Results) -> None:
    """Write every output into the results' folder. Each file is replaced whole or not at all."""
    for name, render in _OUTPUTS.items():
        _replace(results.folder / name, render(results))


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
