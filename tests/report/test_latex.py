import re
import shutil
import subprocess
from dataclasses import replace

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

    def build(findings, paper=PAPER):
        (tmp_path / "paper.tex").write_text(paper)
        (tmp_path / "tables").mkdir(exist_ok=True)
        for name, text in latex.render(findings).items():
            (tmp_path / name).write_text(text, "ascii")
        (tmp_path / "references.bib").write_text(bibtex.render(citations(findings)), "ascii")
        run("pdflatex", "-halt-on-error", "paper")
        assert "Warning" not in run("bibtex", "paper")
        run("pdflatex", "-halt-on-error", "paper")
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
    assert f"\\toprule\n{corner} &" in "".join(latex.render(results.findings).values())


def test_labels_are_written_as_given_and_compile(results_of, typeset):
    learners = (
        LearnerRecord("a", "a", latex=r"SVM$_{\mathrm{cat}}$"),
        LearnerRecord("b", "b", latex=r"[1] \LaTeX", transductive=True),
    )
    published = Published("Table 1", {"toy": {"a": (88, None), "R&D_50%": (80.5, None)}})
    findings = results_of(
        {"a": 0.8, "b": 0.7}, learners=learners, published=published, report=ReportOptions("rows")
    ).findings
    assert "\nSVM$_{\\mathrm{cat}}$ & " in "".join(latex.render(findings).values())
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


TWO_COLUMNS = PAPER.replace("{article}", "[twocolumn]{article}")
RIVAL = LearnerRecord("tmc", "tmc", published_name="TMC", citation=SOURCE)
OURS = LearnerRecord("ours", "ours", built_in=False, citation="Our draft")
DATASETS = tuple(DatasetRecord(f"data-{i}", f"{i}") for i in range(6))


def body(findings, name):
    text = latex.render(findings)[f"tables/{name}.tex"]
    return text[text.index("\\toprule") :].splitlines()


def test_the_main_table_cites_rivals_and_sets_the_users_method_off_last(results_of, typeset):
    learners, skills = (OURS, RIVAL), {"ours": 0.8, "tmc": 0.79}
    results = results_of(skills, learners=learners, datasets=DATASETS[:3])
    _, header, _, rival, rule, ours, *_ = body(results.findings, "accuracy")
    assert header.startswith("learner &") and "average" in header
    assert rival.startswith(r"TMC~\cite{muller201350} &")
    assert (rule, ours[:6]) == (r"\midrule", "ours &")
    means = results.summary.pivot(index="dataset", columns="learner", values="mean")
    expected = [100 * means.ours.mean(), means.rank(axis=1, ascending=False).ours.mean()]
    assert re.findall(r"\d+\.\d+", ours)[-2:] == [f"{each:.2f}" for each in expected]
    log, text = typeset(results.findings)
    assert re.search(r"TMC \[\d\]", text) and "undefined" not in log


@pytest.mark.parametrize(
    ("learners", "datasets", "environment"), [(8, 2, "table"), (3, 6, "table"), (12, 6, "table*")]
)
def test_a_table_takes_one_column_if_it_can_and_else_both(
    results_of, typeset, learners, datasets, environment
):
    records = tuple(replace(RIVAL, name=f"{i}", published_name=f"WMC-{i}") for i in range(learners))
    findings = results_of(
        {each.name: 0.8 for each in records},
        learners=records,
        datasets=DATASETS[:datasets],
        splits=2,
        baseline="0",
        report=ReportOptions(width="column"),
    ).findings
    assert re.findall(r"begin{(table\*?)}", latex.render(findings)["tables/accuracy.tex"]) == [
        environment
    ]
    log, _ = typeset(findings, TWO_COLUMNS)
    assert "Overfull" not in log and "too large" not in log


def test_graphicx_shrinks_a_table_that_long_citations_have_widened(results_of, typeset):
    findings = results_of({"tmc": 0.8, "ours": 0.7}, learners=(RIVAL, OURS)).findings
    long = PAPER.replace(r"\begin{", r"\def\cite#1{\hspace{30em}x}\begin{")
    assert "Overfull" in typeset(findings, long)[0]
    assert "Overfull" not in typeset(findings, long.replace("booktabs", "booktabs,graphicx"))[0]


def test_the_tables_are_found_from_a_document_in_another_folder(results_of, typeset, tmp_path):
    findings = results_of({"a": 0.8}).findings
    for name, text in latex.render(findings).items():
        (tmp_path / "run" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "run" / name).write_text(text.replace("Test accuracy", "Elsewhere"))
    (tmp_path / "paper.tex").write_text(PAPER.replace("{table}", "{run/table}"))
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True)
    assert "Elsewhere" in (tmp_path / "paper.aux").read_text()


@pytest.mark.parametrize("width", ["page", "column"])
@pytest.mark.parametrize("learners", [None, "rows", "columns"])
def test_a_conditions_table_never_breaks_inside_a_data_set(run_here, typeset, width, learners):
    suite = {
        "protocol": {
            "split": {"use": "kfold", "params": {"folds": 2}},
            "conditions": [{"use": "noise", "sweep": {"sigma": [0.5, 1, 2]}}],
        },
        "datasets": [
            {"use": "synthetic", "name": f"set{i}", "params": {"rows": 40, "random_state": i}}
            for i in range(17)
        ],
        "learners": ["majority", {"use": "logistic", "grid": {}}],
        "report": {"width": width, "learners": learners},
    }
    findings = run_here(suite).findings
    parts = latex.render(findings)["tables/condition-noise.tex"].split(r"\toprule")[1:]
    assert len(parts) > 1
    assert [name for part in parts for name in re.findall(r"set\d+", part)] == [
        f"set{i}" for i in range(17)
    ]
    for part in parts:  # Two learners at four levels.
        scores = part.split(r"\bottomrule")[0].count(r"$\pm$")
        assert scores == 8 * len(re.findall(r"set\d+", part))
    log, _ = typeset(findings, TWO_COLUMNS if width == "column" else PAPER)
    assert "Overfull" not in log and "too large" not in log


def test_a_rival_that_lacks_the_metric_is_left_out_and_counted(results_of):
    def change(cell, ok):
        return replace(ok, scores={}) if cell.learner == "bare" else ok

    findings = results_of({"a": 0.8, "bare": 0.8, "b": 0.7}, change=change).findings
    text = latex.render(findings)["tables/accuracy.tex"]
    assert "bare" not in text and "Left out, with no value: 1 learner." in text
