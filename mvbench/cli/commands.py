"""The commands and their options. Each imports its work when called, which keeps --help quick."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

app = typer.Typer(
    help="Compare multi-view learners, and find out which differences are real.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Texts = list[str] | None
Suite = Annotated[str, Argument(help="A suite file, or the name of a shipped suite.")]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="The folder that a run wrote.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", exists=True, dir_okay=False, help="Also load this file."),
]
TaskName = Annotated[str, Option(metavar="NAME", help="classification, regression or clustering.")]


def _repeatable(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=f"{text} Repeatable.")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mvbench {version('mvbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    suite: Annotated[
        str, Argument(help="A suite file, the name of a shipped suite, or a file of data.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder. Default: reports/<suite>.")
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Worker processes. Default: cores / threads.")
    ] = None,
    threads: Annotated[int, Option(metavar="N", help="Threads for each cell.")] = 1,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop any cell that takes longer.")
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run the cells on this Dask scheduler's cluster."),
    ] = None,
    dataset: Annotated[Texts, _repeatable("NAME", "Run only this data set.")] = None,
    learner: Annotated[Texts, _repeatable("NAME", "Run only this learner.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Compute stored cells again.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if a cell is skipped.")] = False,
    offline: Annotated[bool, Option("--offline", help="Download nothing.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would run, and fit and write nothing.")
    ] = False,
    task: Annotated[
        str | None, Option(metavar="NAME", help="For a file of data. Default: classification.")
    ] = None,
    param: Annotated[
        Texts, _repeatable("KEY=VALUE", "For a file of data: how to read it, as in a suite.")
    ] = None,
) -> None:
    """Run a suite, or the default learners on a file of data, and write the tables and tests."""
    from mvbench.api import Run, load_results
    from mvbench.cli import running, starter
    from mvbench.cli.messages import tell
    from mvbench.execution.execute import Resources
    from mvbench.planning.plan import Selection
    from mvbench.suite.binding import load_suite

    resources = Resources(jobs=jobs, timeout=timeout, scheduler=scheduler, threads=threads)
    source, written = starter.suite_to_run(suite, task, param or [], dry_run=dry_run)
    bound = load_suite(source)
    tell(*bound.warnings)
    selection = Selection(dataset or (), learner or ())
    planned = Run.planned(bound, out, selection, resources, fresh=fresh, offline=offline)
    counts = running.preview(planned) if dry_run else running.run_and_show(planned)
    if written:
        starter.tell_next_steps(written, load_results(planned.folder))
    raise typer.Exit(running.exit_status(counts, strict=strict))


@app.command()
def report(folder: RunFolder) -> None:
    """Rebuild the report of a finished or partial run. Nothing is fitted."""
    from mvbench.api import rebuild_report
    from mvbench.cli.running import show_results

    show_results(rebuild_report(folder))


@app.command()
def merge(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="The folders that runs wrote.")],
    out: Annotated[Path, Option(metavar="DIR", help="The output folder.")],
) -> None:
    """Make one store and report from runs of one protocol that were made apart."""
    from mvbench.api import merge_runs
    from mvbench.cli.running import show_results

    show_results(merge_runs(folders, out))


@app.command()
def pack(
    folder: RunFolder,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or a reference to add to.")],
    learner: Annotated[Texts, _repeatable("NAME", "Pack only this learner.")] = None,
    suite: Annotated[
        str | None,
        Option(metavar="FILE", help="The run's suite, if it has files or plugins beside it."),
    ] = None,
) -> None:
    """Write a run's predictions as a small reference, with no labels or features."""
    from mvbench.submission import packing
    from mvbench.suite.binding import load_suite

    for path in packing.pack(folder, out, learner or (), load_suite(suite) if suite else None):
        print(path)


@app.command()
def verify(
    suite: Annotated[str, Argument(help="The suite that was run.")],
    packed: Annotated[
        str, Argument(help="The folder that 'mvbench pack' wrote, or a shipped reference.")
    ],
    dataset: Annotated[
        Texts, _repeatable("NAME", "Fit again on this one. Default: three at random.")
    ] = None,
    learner: Annotated[Texts, _repeatable("NAME", "Verify only this learner.")] = None,
) -> None:
    """Check that packed results are complete, and that the suite reproduces them."""
    from mvbench.planning.plan import Selection
    from mvbench.submission import verifying
    from mvbench.suite.binding import load_suite
    from mvbench.suite.lookup import find_reference

    selection, failed = Selection(dataset or (), learner or ()), False
    for finding in verifying.verify(load_suite(suite), find_reference(packed), selection):
        status = "ok" if finding.passed else "FAILED"
        print(f"{status if finding.checked else 'note':7}", finding.text, flush=True)
        failed |= not finding.passed
    raise typer.Exit(int(failed))


@app.command()
def export(
    folder: RunFolder,
    what: Annotated[str, Argument(help="predictions, trials, diagnostics or times.")],
    dataset: Annotated[str | None, Option(metavar="NAME", help="Only this data set.")] = None,
    learner: Annotated[str | None, Option(metavar="NAME", help="Only this learner.")] = None,
    condition: Annotated[
        str | None, Option(metavar="NAME", help="The predictions under this condition.")
    ] = None,
) -> None:
    """Print what a run stored, as CSV."""
    from mvbench.cli import exporting

    exporting.export(folder, what, dataset=dataset, learner=learner, condition=condition)


@app.command()
def fit(
    suite: Suite,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the model.")],
    dataset: Annotated[
        str | None, Option(metavar="NAME", help="Which data set, if the suite has several.")
    ] = None,
    learner: Annotated[
        str | None, Option(metavar="NAME", help="Which learner, if the suite has several.")
    ] = None,
    all_rows: Annotated[
        bool, Option("--all-rows", help="Fit on the test cohort too, if the data set has one.")
    ] = False,
) -> None:
    """Tune a learner, fit it on a data set's labelled rows, and save it."""
    from mvbench.cli import predicting

    predicting.fit(suite, dataset, learner, out, all_rows)


@app.command()
def predict(
    model: Annotated[
        Path,
        Argument(
            exists=True, dir_okay=False, help="What 'mvbench fit' saved. Loading it runs code."
        ),
    ],
    file: Annotated[
        Path | None, Argument(help="The new rows. For a file per view, use --param views=...")
    ] = None,
    param: Annotated[
        Texts, _repeatable("KEY=VALUE", "Override a parameter of the data set.")
    ] = None,
) -> None:
    """Print a saved model's predictions for new rows, as CSV."""
    from mvbench.cli import predicting

    predicting.predict(model, file, param or [])


@app.command("list")
def list_(
    kind: Annotated[
        str | None,
        Argument(
            help="datasets, views, learners, splitters, metrics, conditions, searches or suites."
        ),
    ] = None,
    plugin: Plugins = None,
    task: TaskName = "classification",
) -> None:
    """List what a suite can use."""
    from mvbench.cli import browsing

    browsing.list_all(browsing.registry_with(plugin, task), kind)


@app.command()
def show(
    name: Annotated[str, Argument(help="A name that 'mvbench list' shows.")],
    plugin: Plugins = None,
    task: TaskName = "classification",
) -> None:
    """Show parameters, defaults, default grid, abilities and citation."""
    from mvbench.cli import browsing

    browsing.show(browsing.registry_with(plugin, task), name)


@app.command()
def inspect(
    target: Annotated[str, Argument(metavar="FILE|DATASET", help="A file, or a data set's name.")],
    param: Annotated[
        Texts, _repeatable("KEY=VALUE", "A parameter of the data set, as in a suite.")
    ] = None,
    plugin: Plugins = None,
    task: TaskName = "classification",
) -> None:
    """Show how data is read, audit it, and print its suite entry."""
    from mvbench.cli import browsing, inspecting

    inspecting.inspect(browsing.registry_with(plugin, task), target, param or [])


@app.command()
def compare(
    scores: Annotated[
        Path,
        Argument(
            metavar="SCORES.csv",
            help="Wide (data sets as rows, learners as columns) or long (dataset, learner, score).",
        ),
    ],
    lower_is_better: Annotated[
        bool | None,
        Option(
            "--lower-is-better/--higher-is-better",
            help="The scores' direction. Default: higher, unless they are named as errors.",
        ),
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Which scores, if the table has several.")
    ] = None,
    datasets: Annotated[
        Texts, _repeatable("COLUMN", "The column that names the data sets.")
    ] = None,
    learners: Annotated[Texts, _repeatable("COLUMN", "The column that names the learners.")] = None,
    keep: Annotated[
        Texts,
        _repeatable(
            "NAME[=VALUE]",
            "Count this learner or data set; or read only the rows with this value in the "
            "column NAME.",
        ),
    ] = None,
    ignore: Annotated[
        Texts, _repeatable("NAME", "Leave out this column, learner or data set.")
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="Which sheet, if a workbook has several tables.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="Test against this learner. Default: all pairs.")
    ] = None,
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write the tables and the diagram here.")
    ] = None,
) -> None:
    """Rank learners across data sets, from a table of scores made elsewhere."""
    from mvbench.cli import comparing
    from mvbench.score_table.reading import Choices

    choices = Choices(
        metric=metric,
        datasets=datasets or (),
        learners=learners or (),
        keep=keep or (),
        ignore=ignore or (),
        sheet=sheet,
    )
    comparing.compare(scores, choices, lower_is_better, baseline=baseline, alpha=alpha, out=out)


@app.command()
def fetch(
    target: Annotated[
        str, Argument(metavar="SUITE|DATASET", help="A suite, or a data set's name.")
    ],
) -> None:
    """Download data ahead of time."""
    from mvbench.cli import fetching

    raise typer.Exit(0 if fetching.fetch(target) else 1)


@app.command("new-plugin")
def new_plugin(
    name: Annotated[str, Argument(help="The name of the new learner, and of its folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to put the folder.")] = Path(),
    torch: Annotated[bool, Option("--torch", help="Start from a PyTorch network.")] = False,
    task: TaskName = "classification",
) -> None:
    """Write an installable plugin package, with a working learner and its test."""
    from mvbench.cli.scaffold import write_plugin

    write_plugin(name, out, torch, task)


@app.command()
def check(
    learner: Annotated[str, Argument(help="A learner's name.")],
    plugin: Plugins = None,
    task: TaskName = "classification",
    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.001, help="The time limit of each check.")
    ] = 60,
) -> None:
    """Run the conformance checks on a learner, and explain each failure."""
    from mvbench.cli import browsing, checking

    registry = browsing.registry_with(plugin, task)
    raise typer.Exit(0 if checking.check(registry, learner, timeout) else 1)


@app.command()
def schema() -> None:
    """Print the JSON Schema of suite files, for editors."""
    import json

    from mvbench.suite.json_schema import suite_schema

    print(json.dumps(suite_schema(), indent=2))
