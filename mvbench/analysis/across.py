"""Many learners on many data sets: mean ranks, Friedman's test, and Wilcoxon's with Holm's."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from mvbench.analysis.comparisons import Pair, baseline_among, pairs_of
from mvbench.analysis.significance.inference import (
    ROUND_OFF,
    Estimate,
    Verdict,
    holm,
    infer,
    opposite,
    verdict,
)
from mvbench.analysis.significance.nadeau_bengio import NadeauBengio
from mvbench.analysis.significance.signed_rank import differences, ranks, signed_rank, units_needed
from mvbench.records import Baseline
from mvbench.wording import counted

Scores = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Friedman:
    """Whether the learners differ at all: Iman and Davenport's F, corrected for ties.

    If every data set ranks them alike F is infinite, and `p` is the exact chance of that.
    """

    statistic: float
    p: float


@dataclass(frozen=True)
class PairwiseTest:
    """Learner `a` against `b` over the data sets, by Wilcoxon's signed-rank test.

    `wins`, `losses` and `verdict` are said of `a`. `difference` is the mean of a minus b, and
    `low` and `high` are its t interval over the data sets, which is not adjusted. The verdict is
    `untested` where the data sets are too few for any result to be significant.
    """

    a: str
    b: str
    wins: int
    ties: int
    losses: int
    difference: float
    p: float
    p_adjusted: float
    verdict: Verdict
    low: float = math.nan
    high: float = math.nan

    def swapped(self) -> "PairwiseTest":
        """The same test, as `b` minus `a`."""
        return replace(
            self,
            a=self.b,
            b=self.a,
            wins=self.losses,
            losses=self.wins,
            difference=-self.difference,
            verdict=opposite(self.verdict),
            low=-self.high,
            high=-self.low,
        )


@dataclass(frozen=True)
class Ranking:
    """The learners, best first, on the `datasets` where all of them have a score.

    `cliques` are the bars of the critical-difference diagram: the longest runs of two learners
    or more, in rank order, with no significant pair of `pairs` inside. With a baseline the others
    are not tested against each other, so there is one bar at most: the run around the baseline
    of learners that do not differ significantly from it. Where each learner has its own baseline,
    there is no bar. `friedman` is None with two learners, or if it could not be significant.
    `rank_intervals` are t intervals over the data sets. `sources` has the variants behind each of
    `datasets`. `omissions` are those of the `notes` that say what was left out or ranked last. If
    no pair could differ significantly, `why_untested` is the note that says so. `means` has the
    mean score of each learner that never timed out.
    """

    mean_ranks: dict[str, float]
    datasets: tuple[str, ...]
    friedman: Friedman | None
    pairs: tuple[PairwiseTest, ...]
    cliques: tuple[tuple[str, ...], ...]
    alpha: float
    notes: tuple[str, ...]
    baseline: Baseline = None
    controls: frozenset[str] = frozenset()
    rank_intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    sources: tuple[tuple[str, ...], ...] = ()
    omissions: tuple[str, ...] = ()
    why_untested: str = ""
    means: dict[str, float] = field(default_factory=dict)

    @property
    def testable(self) -> bool:
        """Whether the data sets are enough for Wilcoxon's test to tell two learners apart."""
        return not self.why_untested


def rank_learners(
    scores: Scores,
    *,
    higher_is_better: bool,
    alpha: float = 0.05,
    baseline: Baseline = None,
    controls: Collection[str] = (),
    last: Collection[tuple[str, str]] = (),
) -> Ranking | None:
    """Rank the learners in `scores`, which goes data set -> learner -> score.

    A score that is absent or not finite is missing. Gives None unless two learners share two
    data sets. Pairs with one of the `controls` are a family of their own in Holm's adjustment.
    `last` has the pairs of data set and learner that timed out, and rank last whatever their score.
    """
    named = list(dict.fromkeys([*itertools.chain(*scores.values()), *(name for _, name in last)]))
    present = {
        dataset: {name: score for name, score in row.items() if math.isfinite(score)}
        | {name: math.nan for at, name in last if at == dataset}
        for dataset, row in scores.items()
    }
    learners, datasets = _complete_block(present, named, baseline)
    if len(learners) < 2 or len(datasets) < 2:
        return None
    table = np.array([[present[d][name] for name in learners] for d in datasets], dtype=float)
    sign = 1 if higher_is_better else -1
    finished = dict(zip(learners, ~np.isnan(table.T), strict=True))
    # So far behind that its loss also outranks every other difference.
    table[np.isnan(table)] = -sign * (4 * np.abs(np.nan_to_num(table)).max() + 1)
    places = np.array([ranks(-sign * row, ROUND_OFF * np.abs(row)) for row in table])
    by_learner = zip(learners, places.mean(axis=0).tolist(), strict=True)
    mean_ranks = dict(sorted(by_learner, key=lambda entry: entry[1]))
    order = list(mean_ranks)

    omissions = tuple(_omissions(present, named, learners, datasets))
    notes = list(omissions)
    asked, baseline = baseline, baseline_among(learners, baseline)
    if asked and not baseline:
        absent = f"The baseline {asked} is not" if isinstance(asked, str) else "No named pair is"
        notes.append(f"{absent} ranked, so all pairs are compared.")
    columns = dict(zip(learners, table.T, strict=True))
    pairs, controls = pairs_of(order, baseline), frozenset(controls).intersection(learners)
    rivals = [pair for pair in pairs if controls.isdisjoint(pair)]
    floors = [pair for pair in pairs if not controls.isdisjoint(pair)]
    tested = {
        (test.a, test.b): test
        for family in (rivals, floors)
        for test in _tests(columns, finished, family, sign, alpha)
    }
    tests = tuple(tested[pair] for pair in pairs)
    why_untested = _why_untested(len(datasets), len(rivals or floors), alpha)
    if why_untested:
        # A lone control may still reach alpha, but a test that only it can fail tells nothing.
        tests = tuple(replace(test, verdict="untested") for test in tests)
        notes.append(why_untested)
    else:
        notes += _test_notes(len(learners), baseline, controls if rivals and floors else ())
    return Ranking(
        mean_ranks=mean_ranks,
        datasets=tuple(datasets),
        friedman=_friedman(places, alpha),
        pairs=tests,
        cliques=_cliques(order, tests, baseline),
        alpha=alpha,
        notes=tuple(notes),
        baseline=baseline,
        controls=controls,
        rank_intervals=dict(zip(learners, _rank_intervals(places, alpha), strict=True)),
        sources=tuple((name,) for name in datasets),
        omissions=omissions,
        why_untested=why_untested,
        means={name: float(columns[name].mean()) for name in order if finished[name].all()},
    )


def _rank_intervals(places: np.ndarray, alpha: float) -> Iterator[tuple[float, float]]:
    datasets, learners = places.shape
    for own in places.T:
        estimate = Estimate(float(own.mean()), own.var(ddof=1) / datasets, datasets - 1, datasets)
        _, low, high, _ = infer(estimate, alpha)
        yield max(1.0, low), min(float(learners), high)


def _complete_block(
    scores: Scores, learners: Sequence[str], baseline: Baseline
) -> tuple[list[str], list[str]]:
    """Learners and data sets with no gap. The patchiest learners go until half the sets stay."""
    usable = [dataset for dataset, row in scores.items() if len(row) > 1]
    coverage = {name: sum(name in scores[dataset] for dataset in usable) for name in learners}
    kept = list(learners)
    while True:
        shared = [dataset for dataset in usable if all(name in scores[dataset] for name in kept)]
        if len(shared) >= max(2, len(usable) / 2) or len(kept) <= 2:
            return kept, shared
        kept.remove(min(reversed(kept), key=lambda name: (coverage[name], name == baseline)))


def _omissions(
    scores: Scores, named: Sequence[str], learners: Sequence[str], datasets: Sequence[str]
) -> Iterator[str]:
    for name in named:
        if name not in learners:
            count = sum(name in row for row in scores.values())
            yield f"{name} is not ranked: it has a score on {count} of {len(scores)} data sets."
    for name in learners:
        if late := [dataset for dataset in datasets if math.isnan(scores[dataset][name])]:
            yield (
                f"{name} timed out on {', '.join(late)}, and ranks last there. Its mean difference "
                "is over the other data sets."
            )
    gaps: dict[str, list[str]] = {}
    for dataset, row in scores.items():
        if dataset not in datasets:
            missing = [name for name in learners if name not in row]
            who = "any ranked learner" if missing == learners else ", ".join(missing)
            gaps.setdefault(who, []).append(dataset)
    if gaps:
        reasons = "; ".join(f"{', '.join(at)} (no score for {who})" for who, at in gaps.items())
        yield f"Learners are compared on the shared data sets only. Left out: {reasons}."


def _why_untested(datasets: int, pairs: int, alpha: float) -> str:
    needed = units_needed(pairs, alpha)
    if datasets >= needed:
        return ""
    return (
        f"No pair is tested across the data sets: for {counted(pairs, 'pair')}, a significant "
        f"difference at the {100 * alpha:g}% level takes at least {needed} data sets, and there "
        f"are {datasets}."
    )


def _test_notes(learners: int, baseline: Baseline, apart: Collection[str]) -> Iterator[str]:
    if learners == 2:
        yield "Friedman's test needs three learners, so Wilcoxon's stands alone."
    elif isinstance(baseline, str):
        yield (
            f"Each learner is tested against {baseline} alone, so the diagram's bar says nothing "
            "of how the others compare with each other."
        )
    if apart:
        yield (
            f"Pairs with a control ({', '.join(sorted(apart))}) are adjusted apart, so that "
            "they do not raise the other pairs' p."
        )


def _friedman(places: np.ndarray, alpha: float) -> Friedman | None:
    """The F of a two-way analysis of variance of the ranks, which is Iman and Davenport's."""
    datasets, learners = places.shape
    chance_of_full_agreement = math.exp(-(datasets - 1) * special.gammaln(learners + 1))
    if learners == 2 or chance_of_full_agreement > alpha:
        return None
    means = places.mean(axis=0)
    between = datasets * float(((means - (learners + 1) / 2) ** 2).sum())
    within = float(((places - means) ** 2).sum())
    if not between:
        return Friedman(0.0, 1.0)
    if not within:
        tied = np.unique(places[0], return_counts=True)[1]
        log_orders = special.gammaln(learners + 1) - special.gammaln(tied + 1).sum()
        return Friedman(math.inf, math.exp(-(datasets - 1) * log_orders))
    statistic = (datasets - 1) * between / within
    p = special.fdtrc(learners - 1, (learners - 1) * (datasets - 1), statistic)
    return Friedman(statistic, float(p))


def _tests(
    columns: Mapping[str, np.ndarray],
    finished: Mapping[str, np.ndarray],
    pairs: Sequence[Pair],
    sign: int,
    alpha: float,
) -> Iterator[PairwiseTest]:
    results = [signed_rank(columns[a], columns[b]) for a, b in pairs]
    adjusted = holm([result.p for result in results])
    for (a, b), (p, lead), p_adjusted in zip(pairs, results, adjusted, strict=True):
        gaps = differences(columns[a], columns[b])
        wins, ties, losses = (int((np.sign(gaps) == side).sum()) for side in (sign, 0, -sign))
        said = verdict(sign * lead, p_adjusted, alpha)
        if len(gaps) < units_needed(len(pairs), alpha):
            said = "untested"
        mean = low = high = math.nan
        if (both := finished[a] & finished[b]).any():
            paired_t = NadeauBengio({name: columns[name][both] for name in (a, b)}, ratio=0)
            _, low, high, _ = infer(paired_t.estimate(a, b), alpha)
            mean = float(gaps[both].mean())
        yield PairwiseTest(a, b, wins, ties, losses, mean, p, p_adjusted, said, low, high)


def _cliques(
    order: Sequence[str], tests: Sequence[PairwiseTest], baseline: Baseline
) -> tuple[tuple[str, ...], ...]:
    if isinstance(baseline, dict):
        return ()
    apart = {frozenset((d.a, d.b)) for d in tests if d.verdict in ("better", "worse")}
    runs, reached = [], 0
    for start in range(len(order)):
        end = max(reached, start + 1)
        while end < len(order) and not any(
            frozenset((name, order[end])) in apart for name in order[start:end]
        ):
            end += 1
        if end > max(reached, start + 1):
            runs.append(tuple(order[start:end]))
        reached = end
    return tuple(run for run in runs if baseline is None or baseline in run)
