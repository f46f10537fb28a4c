import itertools

import pytest

from mvbench.records import DatasetRecord, LearnerRecord
from mvbench.report.figures import plan_figures
from mvbench.report.formats import latex, markdown
from mvbench.report.names import paper_name
from mvbench.report.sections.switches import switch_tables
from mvbench.suite.sweeps import variants

SWEPT = tuple(
    LearnerRecord(name, "net", variant=variant, published_name="Net")
    for name, _, variant in variants("net", {"gate": [True, False], "prior": [True, False]})
)
RIVAL = LearnerRecord("rival", "rival")


@pytest.fixture
def findings(results_of):
    """The rival is best of all, and of the variants the one without its prior."""
    skills = dict(zip((r.name for r in (*SWEPT, RIVAL)), [0.7, 0.85, 0.7, 0.5, 0.99], strict=True))
    datasets = DatasetRecord("a", "a"), DatasetRecord("b", "b")
    return results_of(skills, learners=(*SWEPT, RIVAL), datasets=datasets).findings


def test_switches_give_a_table_of_ticks_that_compares_the_variants_alone(findings):
    [(_, table, _)] = switch_tables(findings, "Bold")
    assert [each.text for each in table.titles] == ["gate", "prior", "a", "b"]
    ticks = [(bool(row[0].text), bool(row[1].text)) for row in table.entries]
    assert sorted(ticks) == list(itertools.product([False, True], repeat=2))
    assert ticks[-1] == (True, True)
    scores = dict(zip(ticks, (row[2] for row in table.entries), strict=True))
    assert [on for on, entry in scores.items() if entry.style == "best"] == [(True, False)]
    arrows = {on: entry.text[0] for on, entry in scores.items() if not entry.text[0].isdigit()}
    assert arrows == {(True, False): "↑", (False, False): "↓"}


def test_the_table_takes_the_place_of_a_curve_and_a_heat_map(findings):
    assert set(latex.render(findings)) == {
        *("table.tex", "tables/accuracy.tex", "tables/ablation-net.tex")
    }
    assert "Sensitivity" not in markdown.render(findings)
    assert [plan.name for plan in plan_figures(findings)] == ["differences", "accuracy-vs-time"]


def test_a_paper_names_a_variant_by_what_it_lacks():
    names = ["Net (full)", "Net w/o prior", "Net w/o gate", "Net w/o gate, prior"]
    assert list(map(paper_name, SWEPT)) == names
