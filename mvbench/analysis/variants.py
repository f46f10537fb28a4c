"""Variants: which data sets count as independent evidence, and which learners are ablations."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from statistics import fmean

from mvbench.analysis.across import Ranking, Scores, rank_learners
from mvbench.analysis.scales import scale_note, scale_of
from mvbench.records import LABEL_NOISE, Baseline, DatasetRecord, LearnerRecord, MetricRecord
from mvbench.wording import listed

ABSENCE = "missing-views"
_MOST_NOTES = 3


def degraded_copies(records: Sequence[DatasetRecord]) -> set[str]:
    """The variants with wrong labels or absent views whose curve also has them clean."""
    clean = clean_variants(records)
    return {r.name for r in records if r.variant and clean.get(r.variant.line, r.name) != r.name}


def clean_variants(records: Sequence[DatasetRecord]) -> dict[str, str]:
    """By the name of each curve of label noise or of absent views, its variant at rate 0."""
    return {
        v.line: record.name
        for record in records
        if (v := record.variant) and v.level == "0"
        if v.parameter == LABEL_NOISE or (v.parameter == "rate" and ABSENCE in record.pipeline)
    }


def switches_of(learner: LearnerRecord) -> dict[str, bool]:
    """Whether each swept parameter is on. It is empty unless all of them are switches."""
    point = learner.variant.point if learner.variant else {}
    if not set(point.values()) <= {"true", "false"}:
        return {}
    return {parameter: value == "true" for parameter, value in point.items()}


def is_ablated(learner: LearnerRecord) -> bool:
    """Whether it is a variant with a switch turned off."""
    return not all(switches_of(learner).values())


def switch_sweeps(learners: Sequence[LearnerRecord]) -> dict[str, list[LearnerRecord]]:
    """The variants of each entry that sweeps only switches. Those with the most on come last."""
    found = defaultdict(list)
    for each in sorted(learners, key=lambda each: sum(switches_of(each).values())):
        if each.variant and switches_of(each):
            found[each.variant.of].append(each)
    return {name: variants for name, variants in found.items() if len(variants) > 1}


def rank_on_records(
    scores: Scores,
    records: Sequence[DatasetRecord],
    metric: MetricRecord,
    alpha: float,
    baseline: Baseline,
    controls: Collection[str] = (),
    last: Collection[tuple[str, str]] = (),
) -> Ranking | None:
    """Rank the learners without the data sets that leak, and with variants counted once.

    Scores in a target's units are divided by its standard deviation. A curve of label noise or of
    absent views counts by its clean variant alone, if it has one.
    """
    notes = [scale_note(metric)] if metric.in_target_units else []
    scales = {record.name: scale_of(record, metric) for record in records}
    sources: dict[Hashable, list[str]] = defaultdict(list)
    degraded = degraded_copies(records)
    for record in records:
        if record.name not in scores or record.unavailable or record.name in degraded:
            continue
        if record.leaks:
            kind = "label" if record.audit and record.audit.leaks else "group"
            notes.append(f"{record.name} is left out for its {kind} leak.")
        elif record.unranked:
            notes.append(f"{record.name} is left out: {record.unranked.rstrip('.')}.")
        else:
            source = record.use, frozenset(record.checksums.values()), record.part
            sources[source].append(record.name)

    merged, behind = {}, {}
    for names in sources.values():
        variants = [name for name in names if scores[name]] or names
        # A mean over only some of the variants would not be comparable with the others' means.
        behind[name := " + ".join(variants)] = tuple(variants)
        merged[name] = {
            learner: fmean(scores[each].get(learner, math.nan) / scales[each] for each in variants)
            for variant in variants
            for learner in scores[variant]
        }
    several = [list(variants) for variants in behind.values() if variants[1:]]
    if len(several) > _MOST_NOTES:
        notes.append(f"{len(several)} data sets have variants, whose mean counts once.")
    else:
        notes += (
            f"{listed(each)} are variants of one data set, so their mean counts once."
            for each in several
        )
    ranking = rank_learners(
        merged,
        higher_is_better=metric.higher_is_better,
        alpha=alpha,
        baseline=baseline,
        controls=controls,
        last=[(name, learner) for name in behind for at, learner in last if at in behind[name]],
    )
    if ranking is None:
        return None
    return replace(
        ranking,
        notes=(*notes, *ranking.notes),
        omissions=(*notes, *ranking.omissions),
        sources=tuple(behind[name] for name in ranking.datasets),
    )
