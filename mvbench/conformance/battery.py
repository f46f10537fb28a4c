"""Running the checks, and saying what a failure means."""

import contextlib
import inspect
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import cloudpickle

from mvbench.conformance import data_kinds, interface, robustness
from mvbench.conformance.subject import NotApplicable, Subject, Violation
from mvbench.evaluation.faults import Fault
from mvbench.execution.process import Process, ProcessEnded
from mvbench.registry.files import PluginFile, unpickle_with
from mvbench.specs import LearnerSpec

CHECKS = {
    check.__name__.replace("_", "-"): check
    for check in (*interface.CHECKS, *robustness.CHECKS, *data_kinds.CHECKS)
}


@dataclass(frozen=True)
class CheckResult:
    """How a learner did in one check. `found` says what went wrong, or why it was skipped."""

    name: str
    status: Literal["passed", "failed", "skipped"]
    found: str = ""

    @property
    def rule(self) -> str:
        return (inspect.getdoc(CHECKS[self.name]) or "").partition("\n\n")[0]

    @property
    def remedy(self) -> str:
        return " ".join((inspect.getdoc(CHECKS[self.name]) or "").partition("\n\n")[2].split())

    def __str__(self) -> str:
        if self.status != "failed":
            return f"{self.name} {self.status}: {self.found or self.rule}"
        return f"{self.name} failed\nRule: {self.rule}\nFound: {self.found}\nRemedy: {self.remedy}"


def run_check(spec: LearnerSpec, name: str) -> CheckResult:
    """Run one check in this process."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            CHECKS[name](Subject(spec))
    except NotApplicable as reason:
        return CheckResult(name, "skipped", str(reason))
    except Violation as violation:
        return CheckResult(name, "failed", str(violation))
    except (Exception, SystemExit) as error:
        return CheckResult(name, "failed", f"it raised {Fault.of(error)}")
    return CheckResult(name, "passed")


def run_battery(
    spec: LearnerSpec, plugins: Sequence[PluginFile], timeout: float
) -> Iterator[CheckResult]:
    """Run every check in another process, so that a hang or a crash is one failed check.

    After two of those the rest are skipped, since each would take as long to say the same.
    """
    pickled, crashes = cloudpickle.dumps(spec), 0
    with contextlib.closing(Process()) as process:
        for name in CHECKS:
            if crashes == 2:
                yield CheckResult(name, "skipped", "the learner hangs or crashes")
                continue
            try:
                process.call(_warm_up, plugins, pickled)
                yield process.call(_check_pickled, plugins, pickled, name, timeout=timeout)
            except ProcessEnded as ended:
                crashes += 1
                yield CheckResult(name, "failed", f"{ended}.")


def _warm_up(plugins: Sequence[PluginFile], pickled: bytes) -> None:
    with contextlib.suppress(Exception):  # The checks will meet the same fault, and explain it.
        if warm_up := unpickle_with(plugins, pickled).warm_up:
            warm_up()


def _check_pickled(plugins: Sequence[PluginFile], pickled: bytes, name: str) -> CheckResult:
    return run_check(unpickle_with(plugins, pickled), name)
