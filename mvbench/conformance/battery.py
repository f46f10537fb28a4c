"""Running the checks, and saying what a failure means."""

import inspect
import warnings
from dataclasses import dataclass
from typing import Literal

from mvbench.conformance import interface, robustness
from mvbench.conformance.subject import NotApplicable, Subject, Violation
from mvbench.registry.faults import Fault
from mvbench.specs import LearnerSpec

CHECKS = {
    check.__name__.replace("_", "-"): check for check in (*interface.CHECKS, *robustness.CHECKS)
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
