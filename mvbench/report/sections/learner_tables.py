"""A table with an entry for each learner on each line: as a report has it, and as a paper would."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mvbench import wording
from mvbench.analysis.findings import Findings
from mvbench.analysis.variants import is_ablated
from mvbench.records import LearnerRecord, Study
from mvbench.report.blocks import (
    ORDER_MARK,
    PUBLISHED,
    STORED_MARK,
    TRANSDUCTIVE_MARK,
    Entry,
    Table,
)
from mvbench.report.formats.tex_text import escape
from mvbench.report.names import paper_name, variant_suffix

QUOTED = " (published)"
_LEARNERS_ABREAST = 5
_Lines = Sequence[Sequence[Entry]]
_Quoted = Mapping[int, Mapping[str, str]]


def learner_table(
    findings: Findings,
    corner: str,
    learners: Sequence[LearnerRecord],
    lines: _Lines,
    caption: str,
    quoted: _Quoted | None = None,
    summary: _Lines = (),
) -> Table:
    """The learners as the suite asks: by default as columns, unless many and narrower as rows.

    A line is a title and an entry per learner, and `corner` says what the titles are. A title with
    a `group` begins with it. `quoted` has published figures, by the line's position and the name of
    a learner or a rival. A paper's table ends with the lines of the `summary`.
    """
    study, quoted = findings.study, quoted or {}
    labels = [Entry(each.name + marks_of(each, study)) for each in learners]
    as_rows, as_columns = _orientations(corner, learners, labels, lines, quoted)
    papers = _for_paper(study, corner, learners, [*lines, *summary], quoted)
    if study.report.learners == "rows" and lines:
        table, papers = as_rows, papers[:1]
    elif study.report.learners == "columns" or not lines:
        table, papers = as_columns, papers[1:]
    else:
        is_narrow = len(as_columns.header) - 1 <= max(_LEARNERS_ABREAST, len(lines))
        table = as_columns if is_narrow else as_rows
    return replace(table, caption=caption, for_paper=papers)


def marks_of(learner: LearnerRecord, study: Study) -> str:
    """What follows its name in a table."""
    mixed = not all(each.stored for each in study.learners)
    marks = TRANSDUCTIVE_MARK if learner.transductive or learner.batch_dependent else ""
    marks += ORDER_MARK if learner.order_dependent else ""
    return marks + STORED_MARK if learner.stored and mixed else marks


def is_own(learner: LearnerRecord, study: Study) -> bool:
    """Whether it is one of the user's own, or a curve through some of them."""
    own = study.own_learners
    lines = [each.variant.line for each in study.learners if each.variant and each.name in own]
    return learner.name in own or learner.name in lines


def paper_label(learner: LearnerRecord, study: Study) -> Entry:
    """Its name and marks. A rival is cited, unless the suite has written its label."""
    label = _label(learner, marks_of(learner, study))
    is_cited = not (learner.latex or is_own(learner, study) or is_ablated(learner))
    return replace(label, cite=learner.citation) if is_cited else label


def _label(learner: LearnerRecord, mark: str) -> Entry:
    # Braces end a command's name, and `escape` drops the space that a mark may begin with.
    rest = variant_suffix(learner) + mark
    space = " " if rest.startswith(" ") else ""
    suffix = "{" + space + escape(rest) + "}" if rest else ""
    return Entry(paper_name(learner) + mark, latex=learner.latex + suffix if learner.latex else "")


def _orientations(
    corner: str,
    learners: Sequence[LearnerRecord],
    labels: Sequence[Entry],
    lines: _Lines,
    quoted: _Quoted,
) -> list[Table]:
    """With the learners as rows, and as columns. Quoted rivals follow them."""
    run = {learner.name: learner for learner in learners}
    cited = {name: run.get(name, LearnerRecord(name, "")) for f in quoted.values() for name in f}
    rivals = [name for name in cited if name not in run]
    asides = {
        name: replace(_label(each, QUOTED), text=name + QUOTED, style="aside", apart=not at)
        for at, (name, each) in enumerate(cited.items())
    }
    # A learner's own published figures take a further row in either orientation.
    columns = [[Entry("learner"), *labels, *asides.values()]]
    rows = [[Entry(corner), *labels, *(replace(asides[name], apart=False) for name in rivals)]]
    for at, line in enumerate(lines):
        figures = quoted.get(at, {})
        columns.append([*line, *quotes(figures, cited)])
        rows.append([*line, *quotes(figures, rivals)])
        if figures.keys() & run:
            own = quotes(figures, run)
            rows.append([PUBLISHED, *own, *[Entry("")] * len(rivals)])
    return [
        Table(header, body, "<".ljust(len(header), ">"))
        for header, *body in (list(zip(*columns, strict=True)), rows)
    ]


def _for_paper(
    study: Study, corner: str, learners: Sequence[LearnerRecord], lines: _Lines, quoted: _Quoted
) -> list[Table]:
    """Both orientations, with the user's own learners last, and groups named once.

    Rivals for which the metric is never defined are left out, and the caption says so.
    """
    own = [at for at, each in enumerate(learners) if is_own(each, study)]
    others = [at for at in range(len(learners)) if at not in own]
    rivals = [at for at in others if not _is_undefined([line[1 + at] for line in lines])] or others
    order = rivals + own
    left_out = wording.counted(len(others) - len(rivals), "learner")
    remark = f"Left out, with no value: {left_out}." if rivals != others else ""
    labels = [
        replace(paper_label(learners[at], study), apart=place == len(rivals) > 0)
        for place, at in enumerate(order)
    ]
    lines = [[within_group(title), *(line[at] for at in order)] for title, *line in lines]
    in_order = [learners[at] for at in order]
    as_rows, as_columns = _orientations(corner, in_order, labels, lines, quoted)
    return [replace(each, caption=remark) for each in (as_rows, _with_group_column(as_columns))]


def _is_undefined(entries: Sequence[Entry]) -> bool:
    return {each.text for each in entries} - {wording.MISSING} == {"undefined"}


def within_group(title: Entry) -> Entry:
    """A title without the name of its group, which then stands over or beside it."""
    return replace(title, text=title.text.removeprefix(title.group).removeprefix(",").strip())


def _with_group_column(table: Table) -> Table:
    if not any(row[0].group for row in table.entries):
        return table
    corner, *titles = table.titles
    header = [Entry("data set"), Entry("") if corner.text == "data set" else corner, *titles]
    rows = []
    for title, *row in table.entries:
        if title.group:
            rows.append([replace(title, text=title.group), Entry(title.text), *row])
        else:
            rows.append([title, Entry(""), *row])
    return Table(header, rows, "<" + table.align, stubs=2)


def quotes(figures: Mapping[str, str], names: Iterable[str]) -> list[Entry]:
    """The published figure of each of these learners."""
    return [Entry(figures.get(name, wording.MISSING), "aside") for name in names]
