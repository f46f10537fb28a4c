"""What `mvbench run` and `mvbench report` print."""

import warnings
from collections import Counter

from tabulate import tabulate

from mvbench.analysis.results import Results
from mvbench.api import Run
from mvbench.cli.messages import tell, tell_how_to_get
from mvbench.cli.progress import progress
from mvbench.execution.folder import LOG_NAME
from mvbench.records import Outcome
from mvbench.report.files import report_folder
from mvbench.report.formats import terminal
from mvbench.wording import counted


def run_and_show(run: Run) -> Counter[str]:
    """Run with a progress bar and print the findings. Gives the selected cells' statuses."""
    pending = run.pending
    total, reused = len(pending.selected), pending.reused
    summary = f"{total} cells, {reused} reused, {len(pending.to_run)} to run"
    if stored := _stored_learners(run):
        summary += f", against {stored}"
    tell(f"{pending.plan.suite.name}: {summary}")
    counts = _known_outcomes(run) + Counter(ok=reused)
    tracebacks = {each.traceback: each for each in pending.known_outcomes.values()}

    def on_cell(outcome: Outcome) -> None:
        counts[outcome.status] += 1
        tracebacks.setdefault(outcome.traceback, outcome)
        advance(outcome)

    try:
        with progress(len(pending.to_run)) as advance, warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
            results = run.start(on_cell)
    except KeyboardInterrupt:
        tell(
            f"Interrupted. Finished cells are in {run.folder}; the same command goes on from there."
        )
        raise
    _tell_tracebacks(list(tracebacks.values()))
    show_results(results)
    if (run.folder / LOG_NAME).exists():
        tell(f"What plugins printed is in {run.folder / LOG_NAME}")
    return counts


def show_results(results: Results) -> None:
    print(terminal.render(results.findings), end="\n\n", flush=True)
    tell(*results.findings.alerts)
    tell_how_to_get(results.findings.study.datasets)
    folder = report_folder(results.folder)
    tell(*folder.notices(), f"Report: {folder.newest('report.html')}")


def _tell_tracebacks(outcomes: list[Outcome]) -> None:
    """One traceback for each place that raised, whatever the exception's message."""
    by_place = {
        tuple(line for line in each.traceback.splitlines() if line.startswith("  File")): each
        for each in reversed(outcomes)
        if each.traceback
    }
    tell(*(f"{each.reason}\n{each.traceback}" for each in by_place.values()))


def preview(run: Run) -> Counter[str]:
    """Print what a run would do. Gives the statuses that it would end with, at best."""
    pending, plan = run.pending, run.pending.plan
    columns = ("cells", "cached", "to run", "fits", "skipped", "failed")
    rows: dict[tuple[str, str], Counter[str]] = {}
    reasons: dict[tuple[str, str, str], dict[str, None]] = {}
    for cell in pending.selected:
        row = rows.setdefault((cell.dataset, cell.learner), Counter())
        row["cells"] += 1
        if outcome := pending.known_outcomes.get(cell.key):
            row[outcome.status] += 1
            cause = outcome.status, cell.dataset, outcome.reason
            reasons.setdefault(cause, {})[cell.learner] = None
        elif job := pending.to_run.get(cell.key):
            row.update({"to run": 1, "fits": job.fits})
        else:
            row["cached"] += 1
    total = rows["all", ""] = sum(rows.values(), Counter())
    shown = [column for column in columns if column != "failed" or total[column]]
    table = [[*names, *(row[column] for column in shown)] for names, row in rows.items()]
    print(tabulate(table, ["data set", "learner", *shown], disable_numparse=[0, 1]))
    for (status, dataset, reason), learners in reasons.items():
        print(f"\nWould be {status}: {', '.join(learners)} on {dataset}: {reason}", end="")
    for record in plan.records:
        for condition, reason in record.unaltered.items():
            print(f"\nWould be skipped: '{condition}' on {record.name}: {reason}", end="")
    stored = _stored_learners(run)
    print(f"\nThe report would also have {stored}.\n" if stored else "", flush=True)
    _tell_tracebacks(list(pending.known_outcomes.values()))
    tell_how_to_get(plan.records)
    return _known_outcomes(run) + Counter(ok=total["cached"] + total["to run"])


def _stored_learners(run: Run) -> str:
    names = {cell.learner for cell in run.pending.cells if cell.key in run.pending.plan.copies}
    return counted(len(names), "stored learner") if names else ""


def _known_outcomes(run: Run) -> Counter[str]:
    known_outcomes, plan = run.pending.known_outcomes, run.pending.plan
    if not run.pending.selected:  # The run only reports a reference.
        unavailable = sum(not record.rows for record in plan.records)
        return Counter(ok=len(plan.copies), skipped=unavailable)
    outcomes = (known_outcomes.get(cell.key) for cell in run.pending.selected)
    return Counter(outcome.status for outcome in outcomes if outcome)


def exit_status(counts: Counter[str], *, strict: bool) -> int:
    """0 if every cell is ok or skipped, and some cell is ok; with `strict`, if all are ok."""
    if not counts["ok"]:
        tell("No cell gave a result.")
    bad = counts["failed"] + counts["timeout"] + (counts["skipped"] if strict else 0)
    return 1 if bad or not counts["ok"] else 0
