"""Which learners a figure shows, where it has no room for all."""

from collections.abc import Iterable, Sequence, Sized

from mvbench import wording
from mvbench.analysis.settings import DatasetComparison
from mvbench.analysis.variants import is_ablated
from mvbench.records import Study
from mvbench.report.figures.styles import Styles, with_distinct_colours

# More curves than a crowd cannot be told apart.
MOST_CURVES, _CROWD = 7, 8
_MOST_OWN = 4


def own_first(study: Study, learners: Iterable[str]) -> list[str]:
    """The learners in their order, but with the user's own first, and ablated variants last."""
    ablated, own = {each.name for each in study.learners if is_ablated(each)}, study.own_learners
    return sorted(learners, key=lambda name: (name in ablated, name not in own))


def whose_first(study: Study) -> str:
    """Words for a caption, on that order."""
    own, best = _own(study), f"the best by {study.metrics[0].name}"
    return f"{wording.listed(own, 3)}, then {best}" if own else best


def in_panels(study: Study, learners: Iterable[str], asked: bool) -> list[str]:
    """Those that get a panel each: all if it was `asked` for, else the user's own or the best."""
    names = own_first(study, learners)
    if asked:
        return names
    return _own_among(study, names) or names[:1]


def whose_panels(study: Study, asked: bool) -> str:
    """Words for a caption, on those learners."""
    if asked:
        return f"each learner, beginning with {whose_first(study)}"
    return wording.listed(_own(study)[:_MOST_OWN]) or f"the best learner by {study.metrics[0].name}"


def _own(study: Study) -> list[str]:
    own = study.own_learners
    return [each.name for each in study.learners if each.name in own and not is_ablated(each)]


def _own_among(study: Study, names: Sequence[str]) -> list[str]:
    """The first few of these that are the user's own."""
    own = _own(study)
    return [name for name in names if name in own][:_MOST_OWN]


def few_learners(study: Study, settings: Sequence[DatasetComparison], styles: Styles) -> Styles:
    """Of a crowd, those that get a curve: the user's own, the baseline, and the best rivals.

    Rivals go by their mean rank at these points, so that one which wins along the curve is shown.
    """
    if len(styles) <= _CROWD:
        return styles
    ranks = dict.fromkeys(styles, 0.0)
    sign = -1 if study.metrics[0].higher_is_better else 1
    for setting in settings:
        order = sorted(setting.summaries, key=lambda name: sign * setting.summaries[name].mean)
        for name in ranks:
            ranks[name] += order.index(name) if name in order else len(order)
    names = own_first(study, sorted(ranks, key=lambda name: (name != study.baseline, ranks[name])))
    own = _own(study)
    kept = [*_own_among(study, names), *(name for name in names if name not in own)][:MOST_CURVES]
    return with_distinct_colours({n: style for n, style in styles.items() if n in kept}, styles)


def few_remark(shown: Sized, every: Sized) -> str:
    """A sentence for a caption, if only a few learners have a curve."""
    if len(shown) == len(every):
        return ""
    return f" Only {len(shown)} of {len(every)} learners are drawn, the best rivals among them."
