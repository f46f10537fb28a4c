"""The report's figures. Planning them is quick: matplotlib is imported only to draw one."""

from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.planning import plan_figures, ranking_figure

__all__ = ["FigurePlan", "plan_figures", "ranking_figure"]
