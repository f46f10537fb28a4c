"""A learner against the leaderboard's baseline: by ratio, by domain, and on unseen data sets."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from mvbench.analysis.settings import DatasetComparison
from mvbench.records import DatasetRecord, Study


@dataclass(frozen=True)
class AgainstBaseline:
    """`sources` has the variants behind each ranked data set, which count once together."""

    study: Study
    sources: Sequence[Sequence[str]]
    settings: Mapping[str, DatasetComparison]
    baseline: str | None

    @property
    def domains(self) -> dict[str, int]:
        """The data sets of each domain, most first. It is empty unless there are two."""
        counts = Counter(self._record(names).domain for names in self.sources)
        del counts[""]
        return dict(counts.most_common()) if len(counts) > 1 and self.baseline else {}

    def error_ratio(self, learner: str) -> float:
        """The geometric mean over data sets, or NaN if the metric has no notion of error.

        That of a percentage is what it lacks to 100%, and is taken as half a row at least.
        """
        metric, ratios = self.study.metrics[0], []
        if metric.higher_is_better and not metric.percent:
            return math.nan
        for record, *scores in self._scores(learner):
            errors = [1 - each if metric.higher_is_better else each for each in scores]
            least = 0.5 / max(record.rows, 1) if metric.percent else 0
            ours, theirs = (max(each, least) for each in errors)
            if ours > 0 and theirs > 0:
                ratios.append(ours / theirs)
        return geometric_mean(ratios) if ratios else math.nan

    def by_domain(self, learner: str) -> dict[str, float]:
        """The mean difference, in each domain where it has a score on every data set."""
        found = {}
        for domain, count in self.domains.items():
            own = [a - b for record, a, b in self._scores(learner) if record.domain == domain]
            if len(own) == count:
                found[domain] = fmean(own)
        return found

    def unseen(self, learner: str) -> tuple[float, ...] | None:
        """The differences on the data sets that it was not designed on. None if that is all."""
        [seen] = [each.designed_on for each in self.study.learners if each.name == learner]
        if not any(self._record(names).use in seen for names in self.sources):
            return None
        return tuple(a - b for record, a, b in self._scores(learner) if record.use not in seen)

    def _record(self, names: Sequence[str]) -> DatasetRecord:
        return next(each for each in self.study.datasets if each.name == names[0])

    def _scores(self, learner: str) -> Iterator[tuple[DatasetRecord, float, float]]:
        """The learner's and the baseline's, in one unit, on each data set that both finished."""
        pair = [learner, self.baseline or ""]
        for names in self.sources:
            settings = [self.settings[name] for name in names]
            if all(n in s.summaries and n not in s.timed_out for s in settings for n in pair):
                ours, theirs = (
                    fmean(s.summaries[n].mean / s.scale for s in settings) for n in pair
                )
                yield self._record(names), ours, theirs
