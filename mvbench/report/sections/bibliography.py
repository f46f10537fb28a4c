"""The sources of the learners, the data sets and the statistical methods that a study used."""

from collections.abc import Iterator

from mvbench.analysis.findings import Findings
from mvbench.records import Citation
from mvbench.report.blocks import Block, Bullets, Heading
from mvbench.report.sections.significance import comparisons_in
from mvbench.wording import listed

_JMLR = "Journal of Machine Learning Research"
_WILCOXON = Citation(
    ["Wilcoxon, Frank"],
    1945,
    "Individual comparisons by ranking methods",
    "Biometrics Bulletin",
    volume="1",
    pages="80-83",
    doi="10.2307/3001968",
)
_HOLM = Citation(
    ["Holm, Sture"],
    1979,
    "A simple sequentially rejective multiple test procedure",
    "Scandinavian Journal of Statistics",
    volume="6",
    pages="65-70",
)
_TESTS = {
    "two-way": Citation(
        ["Cameron, A. Colin", "Gelbach, Jonah B.", "Miller, Douglas L."],
        2011,
        "Robust inference with multiway clustering",
        "Journal of Business & Economic Statistics",
        volume="29",
        pages="238-249",
        doi="10.1198/jbes.2010.07136",
    ),
    "paired-t": Citation(
        ["Student"],
        1908,
        "The probable error of a mean",
        "Biometrika",
        volume="6",
        pages="1-25",
        doi="10.1093/biomet/6.1.1",
    ),
    "nadeau-bengio": Citation(
        ["Nadeau, Claude", "Bengio, Yoshua"],
        2003,
        "Inference for the generalization error",
        "Machine Learning",
        volume="52",
        pages="239-281",
        doi="10.1023/A:1024068626366",
    ),
    "wilcoxon": _WILCOXON,
    "mcnemar": Citation(
        ["McNemar, Quinn"],
        1947,
        "Note on the sampling error of the difference between correlated proportions or "
        "percentages",
        "Psychometrika",
        volume="12",
        pages="153-157",
        doi="10.1007/BF02295996",
    ),
}
_RANKING = (
    Citation(
        ["Demšar, Janez"],
        2006,
        "Statistical comparisons of classifiers over multiple data sets",
        _JMLR,
        volume="7",
        pages="1-30",
    ),
    Citation(
        ["Benavoli, Alessio", "Corani, Giorgio", "Mangili, Francesca"],
        2016,
        "Should we really use post-hoc tests based on mean-ranks?",
        _JMLR,
        volume="17",
        pages="1-10",
    ),
    _WILCOXON,
)


def citations(findings: Findings) -> list[Citation | str]:
    """Each source once."""
    return [citation for citation, _ in _sources(findings)]


def bibliography_blocks(findings: Findings) -> Iterator[Block]:
    """The section of references, each with what it is cited for."""
    if sources := _sources(findings):
        yield Heading("References")
        yield Bullets([f"{citation} For {listed(uses)}." for citation, uses in sources])


def work_of(citation: Citation | str) -> str:
    """What two citations of one work share."""
    text = f"{citation.year} {citation.title}" if isinstance(citation, Citation) else citation
    return "".join(filter(str.isalnum, text.casefold()))


def _sources(findings: Findings) -> list[tuple[Citation | str, list[str]]]:
    merged: dict[str, tuple[Citation | str, list[str]]] = {}
    for citation, use in _uses(findings):
        _, uses = merged.setdefault(work_of(citation), (citation, []))
        if use not in uses:
            uses.append(use)
    return sorted(merged.values(), key=lambda source: str(source[0]).casefold())


def _uses(findings: Findings) -> Iterator[tuple[Citation | str, str]]:
    for records in (findings.study.learners, findings.study.datasets):
        yield from ((record.citation, record.name) for record in records if record.citation)
    tests = dict.fromkeys(c.test for c in comparisons_in(findings))
    yield from ((_TESTS[test], f"the {test} test") for test in tests if test in _TESTS)
    tested_across = any(each.ranking.testable for each in findings.rankings)
    if tests or tested_across:
        yield _HOLM, "the adjustment of p"
    if tested_across:
        yield from ((citation, "the comparison across data sets") for citation in _RANKING)
