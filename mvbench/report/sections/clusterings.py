"""What stands beside a clustering's ranking: scores on all rows, oracles, and agreement."""

from collections.abc import Iterator

from mvbench import wording
from mvbench.analysis.agreement import Agreement
from mvbench.analysis.findings import Findings
from mvbench.report.blocks import Block, Entry, Heading, Paragraph, Table
from mvbench.report.sections.differences import name_with_unit
from mvbench.report.sections.learner_tables import learner_table
from mvbench.wording import MISSING, PERCENT


def all_rows_table(findings: Findings) -> Table:
    """Each metric of each learner's one fit on all rows."""
    study, lines = findings.study, []
    for dataset in findings.datasets:
        for metric in study.metrics:
            if summaries := dataset.all_rows.get(metric.name):
                found = (summaries.get(learner.name) for learner in study.learners)
                texts = [wording.unit_of(metric).score(s.mean) if s else MISSING for s in found]
                title = f"{dataset.record.name}, {name_with_unit(metric)}"
                lines.append([Entry(title, group=dataset.record.name), *map(Entry, texts)])
    caption = "Scores of one fit on all rows, for comparison with papers. They are not tested"
    return learner_table(findings, "data set", study.learners, lines, caption)


def all_rows_blocks(findings: Findings) -> Iterator[Block]:
    """The section on the fits on all rows, if there are any."""
    if (table := all_rows_table(findings)).rows:
        yield Heading("On all rows")
        yield table
        yield Paragraph("clusters.csv has each row's cluster in these fits.")


def oracle_blocks(findings: Findings) -> Iterator[Block]:
    """Each oracle beside its learner, by the first metric."""
    metric, rows = findings.study.metrics[0], []
    unit = wording.unit_of(metric)
    learners = {r.name: r.variant.line for r in findings.study.ablations if r.oracle and r.variant}
    for dataset in findings.datasets:
        for setting in dataset.by(metric):
            for name, oracle in dataset.ablations[setting.train_size, metric.name].items():
                if honest := setting.summaries.get(learners.get(name, "")):
                    scores = [unit.score(each.mean, each.std) for each in (honest, oracle)]
                    gain = unit.difference(oracle.mean - honest.mean)
                    rows.append([dataset.record.name, learners[name], *scores, gain])
    if rows:
        yield Heading("Oracle: what choosing by the labels would buy")
        header = ["data set", "learner", "by silhouette", "oracle", "gain"]
        yield Table(header, rows, "<<>>>", f"Mean {name_with_unit(metric)} of the chosen point")
        yield Paragraph(
            "An oracle keeps the point of its grid that scores best on the labels, which no user "
            "could do. It is no result of the method, and has no part in any ranking or test."
        )


def agreement_blocks(findings: Findings) -> Iterator[Block]:
    """For each data set without labels, how stable each learner is, and how far they agree."""
    names = [learner.name for learner in findings.study.learners]
    tables = [
        _agreement_table(dataset.record.name, dataset.agreement, names)
        for dataset in findings.datasets
        if dataset.agreement and (dataset.agreement.stability or dataset.agreement.between)
    ]
    if tables:
        yield Heading("Stability and agreement")
        yield from tables
        yield Paragraph(
            "Stability compares a learner's partitions of two subsamples, on the rows that they "
            "share. A numbered column compares it with that learner on the same subsamples. "
            "100 is the same partition, and 0 is chance."
        )


def _agreement_table(dataset: str, agreement: Agreement, names: list[str]) -> Table:
    def text(index: float | None) -> str:
        return MISSING if index is None else PERCENT.score(index)

    rows = [
        [f"{at + 1}. {name}", text(agreement.stability.get(name))]
        + [text(agreement.between.get((name, other))) for other in names[:at]]
        + [""] * (len(names) - 1 - at)
        for at, name in enumerate(names)
    ]
    header = ["learner", "stability", *map(str, range(1, len(names)))]
    return Table(header, rows, "<".ljust(len(header), ">"), f"{dataset}: mean ARI (%)")
