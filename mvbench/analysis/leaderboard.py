"""Each learner's standing in one line: its rank, its difference, its robustness and its cost."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from mvbench.analysis.across import PairwiseTest, Ranking
from mvbench.analysis.against_baseline import AgainstBaseline
from mvbench.analysis.comparisons import Comparison
from mvbench.analysis.scales import scaled
from mvbench.analysis.settings import DatasetComparison
from mvbench.analysis.sweeps import Sweep
from mvbench.analysis.variants import ABSENCE, clean_variants, degraded_copies
from mvbench.records import UNALTERED, Baseline, Level, MetricRecord, Study
from mvbench.wording import listed

Settings = Mapping[str, Sequence[DatasetComparison]]
_Average = Callable[[list[float]], float]
# With fewer data sets, a table of scores can be taken in whole.
FEWEST_DATASETS = 5


@dataclass(frozen=True)
class Standing:
    """Means over the ranked data sets on which the learner has a value, and else NaN.

    One that timed out on any of them has no `score`. Tied learners share a `place`. `test` is
    against the leaderboard's baseline. `changes` are those of the score under each condition, at
    its last level, and are medians for a continuous target. `filled` has the levels, `UNALTERED`
    among them, at which it was given training means in place of absent views on any of these data
    sets.

    The rest is against the baseline. `error_ratio` is the geometric mean of its errors over the
    baseline's. `by_domain` has its mean difference in each domain, and `unseen` its difference on
    each data set that it was not designed on, if it was designed on any.
    """

    learner: str
    place: int
    score: float
    test: PairwiseTest | Comparison | None
    changes: dict[Level, float]
    calibration: float
    seconds: float
    filled: frozenset[Level]
    error_ratio: float
    by_domain: dict[str, float]
    unseen: tuple[float, ...] | None


@dataclass(frozen=True)
class Leaderboard:
    """The learners, best first: by their `ranking`, or without one by their mean on one data set.

    `baseline` is the learner that the others are tested against, or None if each has its own.
    `notes` say what is left out, incomplete or ranked last. With a ranking, scores in a target's
    units are divided by its standard deviation, and `metric` is named for that. `domains` counts
    the data sets of each, if there are several.
    """

    metric: MetricRecord
    calibration: MetricRecord | None
    train_size: str
    datasets: tuple[str, ...]
    ranking: Ranking | None
    baseline: str | None
    standings: tuple[Standing, ...]
    notes: tuple[str, ...]
    domains: dict[str, int]

    @property
    def why_untested(self) -> str:
        """A sentence if the data sets are too few for a test across them, and else nothing."""
        return self.ranking.why_untested if self.ranking else ""


def make_leaderboard(
    study: Study,
    baseline: Baseline,
    settings: Settings,
    sweeps: Sequence[Sweep],
    rankings: Sequence[tuple[str, Ranking]],
) -> Leaderboard | None:
    """By the first metric, for many data sets or for any stored learners.

    `settings` go by data set. Of the `rankings` by training size, it takes the last one that has
    the most data sets.
    """
    metric, stored = study.metrics[0], any(each.stored for each in study.learners)
    scored = {
        n: [s for s in own if s.metric == metric and s.summaries] for n, own in settings.items()
    }
    degraded, clean = degraded_copies(study.datasets), clean_variants(study.datasets)
    scored = {name: own for name, own in scored.items() if own and name not in degraded}
    ranked = max(reversed(rankings), key=lambda each: len(each[1].datasets), default=None)
    tests: Sequence[PairwiseTest | Comparison]
    if ranked and (stored or len(ranked[1].datasets) >= FEWEST_DATASETS):
        size, ranking = ranked
        sources, losses, tests = ranking.sources, ranking.mean_ranks, ranking.pairs
        baseline = ranking.baseline
    elif stored and len(scored) == 1:
        [(name, (*_, setting))] = scored.items()
        sign = -1 if metric.higher_is_better else 1
        losses = {n: round(sign * s.mean / setting.scale, 12) for n, s in setting.summaries.items()}
        losses |= dict.fromkeys(setting.timed_out, math.inf)
        if isinstance(baseline, str) and baseline not in losses:
            return None
        size, ranking, sources, tests = setting.train_size, None, ((name,),), setting.comparisons
    else:
        return None
    order = sorted(losses, key=losses.__getitem__)
    common = None if isinstance(baseline, dict) else baseline or order[0]
    probabilistic = [each for each in study.metrics[1:] if each.needs_probabilities]
    calibration = max(probabilistic, key=lambda each: each.use == "ece", default=None)

    def mean(values: Iterable[tuple[str, float]], average: _Average = fmean) -> float:
        """Variants of one data set count once."""
        by_name = dict(values)
        each = [[by_name[name] for name in names if name in by_name] for names in sources]
        return average([fmean(own) for own in each if own]) if any(each) else math.nan

    at_size = [(n, s) for n, own in settings.items() for s in own if s.train_size == size]
    included = {name for names in sources for name in names}
    counted = [s for n, s in at_size if s.metric == metric and n in included]
    conditions = [s for s in sweeps if s.kind == "condition" and s.train_size == size]
    conditions += (  # A curve from clean data counts as a condition does.
        replace(s, dataset=clean[s.dataset], name=ABSENCE if s.kind == "generator" else s.name)
        for s in sweeps
        if s.kind in ("labels", "generator") and s.dataset in clean and s.train_size == size
        if s.steps[0].level == "0"
    )

    scales = {n: s.scale for n, s in at_size if s.metric == metric} if ranking else {}

    def in_one_unit(values: Iterable[tuple[str, float]]) -> Iterator[tuple[str, float]]:
        return ((name, value / scales.get(name, 1.0)) for name, value in values)

    def score(learner: str, by: MetricRecord | None) -> float:
        own = ((n, s.summaries.get(learner)) for n, s in at_size if s.metric == by)
        complete = not any(learner in each.timed_out for each in counted)
        return mean(in_one_unit((name, s.mean) for name, s in own if s and complete))

    def change(learner: str, at: Level) -> float:
        own = ((s.dataset, s.steps[-1].changes.get(learner)) for s in conditions if _last(s) == at)
        changes = in_one_unit((name, found.difference) for name, found in own if found)
        # A regressor's error on altered rows has no bound, and one data set would drown the rest.
        return mean(changes, median if study.is_continuous else fmean)

    def filled(learner: str) -> frozenset[Level]:
        found = {
            _last(sweep)
            for sweep in conditions
            if sweep.dataset in included and learner in sweep.steps[-1].filled
        }
        if any(learner in each.filled for each in study.datasets if each.name in included):
            found.add(UNALTERED)
        return frozenset(found)

    against = AgainstBaseline(
        study, sources, {n: s for n, s in at_size if s.metric == metric}, common
    )
    levels = dict.fromkeys(map(_last, conditions))
    shared = [at for at in levels if sum(other[0] == at[0] for other in levels) == 1]
    standings = (
        Standing(
            learner=learner,
            place=1 + sum(loss < losses[learner] for loss in losses.values()),
            score=score(learner, metric),
            test=_test_of(learner, common, tests),
            changes={at: change(learner, at) for at in shared},
            calibration=score(learner, calibration),
            seconds=mean(
                (n, s.fit_seconds[learner]) for n, s in at_size if learner in s.fit_seconds
            ),
            filled=filled(learner),
            error_ratio=against.error_ratio(learner),
            by_domain=against.by_domain(learner),
            unseen=against.unseen(learner),
        )
        for learner in order
    )
    datasets = ranking.datasets if ranking else sources[0]
    elsewhere = [name for name in scored if name not in dict(at_size)]
    notes = tuple(_notes(counted, ranking, elsewhere))
    shown = scaled(metric) if ranking else metric
    return Leaderboard(
        shown,
        calibration,
        size,
        datasets,
        ranking,
        common,
        tuple(standings),
        notes,
        against.domains,
    )


def _notes(
    settings: Sequence[DatasetComparison], ranking: Ranking | None, elsewhere: Sequence[str]
) -> Iterator[str]:
    if elsewhere:
        yield f"Left out, for having another training size: {listed(elsewhere, 6)}."
    if ranking:
        yield from ranking.omissions
    else:
        yield from (f"{name} timed out, and ranks last." for name in settings[0].timed_out)
    lacking = {
        learner: None
        for each in settings
        for learner, summary in each.summaries.items()
        if summary.n < each.splits and learner not in each.timed_out
    }
    if lacking:
        yield f"Some splits are missing from the means of {listed(list(lacking), 4)}."


def _last(sweep: Sweep) -> Level:
    return Level(sweep.name, sweep.steps[-1].level)


def _test_of(
    learner: str, baseline: str | None, tests: Sequence[PairwiseTest | Comparison]
) -> PairwiseTest | Comparison | None:
    for test in tests:
        if test.a == learner and baseline in (test.b, None):
            return test
        if (test.a, test.b) == (baseline, learner):
            return test.swapped()
    return None
