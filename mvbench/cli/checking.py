"""`mvbench check`."""

import textwrap
from collections import Counter

from mvbench.conformance.battery import CheckResult, run_battery
from mvbench.registry.catalogue import Registry
from mvbench.specs import LearnerSpec


def check(registry: Registry, name: str, timeout: float) -> bool:
    """Print each check as it ends, with the cause and remedy of a failure. True if none failed."""
    counts: Counter[str] = Counter()
    explained: dict[str, str] = {}
    for result in run_battery(registry.get(LearnerSpec, name), registry.files, timeout):
        counts[result.status] += 1
        aside = f" ({result.found})" if result.status == "skipped" else ""
        print(f"{result.status:8} {result.name}{aside}", flush=True)
        if result.status == "failed":
            # One fault in `fit` fails every check, and is explained only once.
            first = explained.setdefault(result.found.partition("\n")[0], result.name)
            text = _explanation(result) if first == result.name else f"As in {first}."
            print(textwrap.indent(text, " " * 9), flush=True)
    print(f"\n{name}: {', '.join(f'{count} {status}' for status, count in counts.items())}.")
    return not counts["failed"]


def _explanation(result: CheckResult) -> str:
    found, _, traceback = result.found.partition("\n")
    parts = [f"Rule: {result.rule}", f"Found: {found}", f"Remedy: {result.remedy}"]
    return "\n".join(filter(None, [*(textwrap.fill(part, 90) for part in parts), traceback]))
