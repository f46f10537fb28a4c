"""Cells that failed, timed out, were skipped or warned, grouped by cause and put into words."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mvbench.records import Cell, Outcome
from mvbench.wording import counted, listed, one_line

_VERBS = {
    "failed": "failed",
    "timeout": "timed out",
    "skipped": "skipped",
    "unconverged": "had a fit that did not converge",
    "warned": "gave a warning",
}
_NUMBER = re.compile(r"0x[0-9a-f]+|\d+(\.\d+)?(e[-+]?\d+)?")
_ALERTS_PER_KIND = 4


@dataclass(frozen=True)
class Problem:
    """Cells that met one cause. `reason` and `traceback` are those of the first of them.

    `kind` is a status, or `unconverged` or `warned`. `reasons_vary` says that the other cells'
    reasons have other numbers in them.
    """

    kind: str
    reason: str
    reasons_vary: bool
    traceback: str
    cells: tuple[Cell, ...]

    def sentence(self, *, brief: bool = False) -> str:
        """How many cells, which, and why. A brief one cuts long lists and reasons short."""
        limit = 3 if brief else None
        learners_on = defaultdict(list)
        for dataset, learner in dict.fromkeys((c.dataset, c.learner) for c in self.cells):
            learners_on[dataset].append(learner)
        datasets_of = defaultdict(list)
        for dataset, learners in learners_on.items():
            datasets_of[tuple(learners)].append(dataset)
        places = [f"{listed(who, limit)} on {listed(on, limit)}" for who, on in datasets_of.items()]
        if limit and len(places) > limit:
            places[limit:] = ["others"]
        reason = one_line(self.reason) or "no reason was recorded"
        if brief:
            reason = textwrap.wrap(reason, 400, max_lines=1, placeholder=" ...")[0]
        return one_line(
            f"{counted(len(self.cells), 'cell')} {_VERBS[self.kind]} ({'; '.join(places)})"
            f"{', for example' if self.reasons_vary else ''}: {reason}"
        )


def find_problems(cells: Iterable[tuple[Cell, Outcome]]) -> tuple[Problem, ...]:
    """The problems, gravest first. Messages that differ only in their numbers are one cause."""
    causes: dict[tuple[str, str], dict[Cell, tuple[str, str]]] = defaultdict(dict)
    for cell, outcome in cells:
        if outcome.status in _VERBS:
            # A skip's numbers tell the user what to change, so each such reason is kept.
            cause = outcome.reason
            if outcome.status != "skipped":
                cause = _NUMBER.sub("", cause)
            causes[outcome.status, cause][cell] = outcome.reason, outcome.traceback
        for warning in outcome.warnings:
            if "converge" in warning.casefold():
                key = "unconverged", ""
            else:
                key = "warned", _NUMBER.sub("", warning)
            causes[key].setdefault(cell, (warning, ""))
    problems = []
    for (kind, _), members in causes.items():
        reason, traceback = next(iter(members.values()))
        vary = any(other != reason for other, _ in members.values())
        problems.append(Problem(kind, reason, vary, traceback, tuple(members)))
    return tuple(sorted(problems, key=lambda p: (list(_VERBS).index(p.kind), -len(p.cells))))


def brief_sentences(problems: Sequence[Problem]) -> list[str]:
    """A few sentences for each kind of problem, however many causes there are."""
    sentences = []
    for kind, verb in _VERBS.items():
        of_kind = [problem for problem in problems if problem.kind == kind]
        sentences += [problem.sentence(brief=True) for problem in of_kind[:_ALERTS_PER_KIND]]
        if rest := {cell for problem in of_kind[_ALERTS_PER_KIND:] for cell in problem.cells}:
            sentences.append(
                f"{counted(len(rest), 'cell')} {verb} for other causes: see report.md."
            )
    return sentences
