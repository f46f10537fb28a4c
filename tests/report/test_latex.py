import shutil
import subprocess

import pytest

from mvbench.records import Citation, DatasetRecord, LearnerRecord, Published, ReportOptions
from mvbench.report.formats import bibtex, latex
from mvbench.report.sections.bibliography import citations

PAPER = r"""\documentclass{article}\usepackage{booktabs}
\begin{document}\input{table}\nocite{*}\bibliographystyle{plain}\bibliography{references}
\end{document}"""
NAMES = [
    "a_b & 50% <i>x</i>|y",
    "=1+1",
    "[x]",
    "*",
    "Gaël Šíp",
    "λ-Δ",
    "学习",
    '\\end{ #$^~"',
    "a--b",
]
SOURCE = Citation(["Müller, Zoë", "R&D, and, Co", "others"], 2013, "A 50% {SVM_2K", "J. #1")


@pytest.fixture
def typeset(tmp_path):
    if missing := [tool for tool in ("pdflatex", "bibtex", "pdftotext") if not shutil.which(tool)]:
        pytest.skip(f"{missing[0]} is not installed")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        output = done.stdout.decode(errors="replace")
        assert done.returncode == 0, output
        return output

    def build(findings):
        (tmp_path / "paper.tex").write_text(PAPER)
        (tmp_path / "table.tex").write_text(latex.render(findings), "ascii")
        (tmp_path / "references.bib").write_text(bibtex.render(citations(findings)), "ascii")
        run("pdflatex", "-halt-on-error", "paper")
        assert "Warning" not in run("bibtex", "paper")
        return run("pdflatex", "-halt-on-error", "paper"), run("pdftotext", "paper.pdf", "-")

    return build


def test_any_name_compiles_and_stays_text(results_of, typeset):
    sources = [SOURCE, "Plain & 100% {text, https://example.org/a_b#c"] * len(NAMES)
    learners = tuple(LearnerRecord(n, n, citation=c) for n, c in zip(NAMES, sources, strict=False))
    log, text = typeset(results_of(dict.fromkeys(NAMES, 0.8), learners=learners).findings)
    assert "Missing character" not in log
    for part in (*NAMES[:3], "λ", "[U+5B66]", "a--b", SOURCE.title, "example.org/a_b#c"):
        assert part.replace(" ", "") in "".join(text.split())
    assert text.count("Plain & 100% {text") == 1


@pytest.mark.parametrize(("datasets", "sizes"), [(20, ["0.1"]), (5, list(map(str, range(1, 10))))])
def test_large_tables_fit_the_page_and_lose_no_score(results_of, typeset, datasets, sizes):
    records = tuple(DatasetRecord(f"data-set-{i}", f"{i}") for i in range(datasets))
    skills = {f"MVMED-{'variant' * (i % 6)}{i}": 0.5 + i / 50 for i in range(20 // len(sizes) + 2)}
    results = results_of(
        skills, datasets=records, sizes=sizes, splits=2, rows=20, baseline="MVMED-0"
    )
    log, text = typeset(results.findings)
    assert "Overfull" not in log and "too large" not in log
    assert text.count("±") == len(results.summary) + 1


def test_four_learners_with_published_figures_stay_in_one_table(results_of, typeset):
    published = Published("Table 1", {"ionosphere-authors": {"SVM-2K": (88.88, 14.54)}})
    datasets = (DatasetRecord("ionosphere-authors", "x"),)
    skills = dict.fromkeys(["MED1", "MED2", "SVM-2K", "MVMED"], 0.8)
    log, text = typeset(results_of(skills, datasets=datasets, published=published).findings)
    assert "Overfull" not in log and "continued" not in text and "14.54" in text


@pytest.mark.parametrize(
    ("learners", "datasets", "corner"), [(3, 8, "data set"), (10, 2, "learner"), (22, 5, "learner")]
)
def test_a_table_that_can_fit_the_page_is_not_split(
    results_of, typeset, learners, datasets, corner
):
    records = tuple(DatasetRecord(f"data-{i}", f"{i}") for i in range(datasets))
    skills = {f"mean-kernel-{i}": 0.6 + i / 100 for i in range(learners)}
    published = Published("Table 1", {"data-0": {"TMC-large": (91.2, 1.1), "ETMC": (92, None)}})
    results = results_of(
        skills, datasets=records, splits=2, published=published, baseline="mean-kernel-0"
    )
    log, text = typeset(results.findings)
    assert "Overfull" not in log and "too large" not in log and "1, continued" not in text
    assert f"\\toprule\n{corner} &" in latex.render(results.findings)


def test_labels_are_written_as_given_and_compile(results_of, typeset):
    learners = (
        LearnerRecord("a", "a", latex=r"SVM$_{\mathrm{cat}}$"),
        LearnerRecord("b", "b", latex=r"[1] \LaTeX", transductive=True),
    )
    published = Published("Table 1", {"toy": {"a": (88, None), "R&D_50%": (80.5, None)}})
    findings = results_of(
        {"a": 0.8, "b": 0.7}, learners=learners, published=published, report=ReportOptions("rows")
    ).findings
    assert "\nSVM$_{\\mathrm{cat}}$ & " in latex.render(findings)
    _, text = typeset(findings)
    assert all(part in text for part in ("SVMcat (published)", "[1] L", "50% (published)"))


def test_sources_are_merged_and_keys_are_distinct(results_of):
    again = Citation(["Muller, Z."], 2013, "a 50% svm-2k")
    sequel = Citation(SOURCE.authors, 2013, "A 50% sequel")
    learners = [
        LearnerRecord(f"{i}", "x", citation=c) for i, c in enumerate([SOURCE, again, sequel])
    ]
    findings = results_of(dict.fromkeys("012", 0.8), learners=tuple(learners)).findings
    lines = bibtex.render(citations(findings)).splitlines()
    keys = {line.split("{")[1].rstrip(",") for line in lines if line.startswith("@")}
    assert keys == {"muller201350", "muller201350-2", "cameron2011robust", "holm1979simple"}


def test_volume_pages_and_doi_reach_the_bibliography(results_of, typeset):
    source = Citation(["Doe, J"], 2011, "On", "JMLR", volume=12, pages="953-997", doi="10.1/a_b")
    findings = results_of({"a": 0.8}, learners=(LearnerRecord("a", "a", citation=source),)).findings
    assert "doi = {10.1/a_b}" in bibtex.render(citations(findings))
    assert "12:953–997" in "".join(typeset(findings)[1].split())
    assert str(source) == "Doe (2011). On. JMLR 12, 953-997. doi:10.1/a_b."
