"""The report's figures. Planning them is quick: matplotlib is imported only to draw one."""

from mvbench.report.figures.plan import FigurePlan
from mvbench.report.figures.planning import plan_figures, ranking_figure
from mvbench.report.figures.predictions import plan_prediction_figures

__all__ = ["FigurePlan", "plan_figures", "plan_prediction_figures", "ranking_figure"]
