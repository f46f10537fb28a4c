"""What a paper calls a learner."""

from mvbench.analysis.variants import switches_of
from mvbench.records import LearnerRecord


def paper_name(learner: LearnerRecord) -> str:
    """Its method's published name, if it has one, and what sets a variant apart."""
    return (learner.published_name or _entry_name(learner)) + variant_suffix(learner)


def variant_suffix(learner: LearnerRecord) -> str:
    """Such as `[c=2]`, or ` w/o trust`. A curve over a parameter is named without that one."""
    switches = switches_of(learner)
    if not (learner.variant and switches) or learner.name == learner.variant.line:
        return learner.name.removeprefix(_entry_name(learner))
    off = [name for name, is_on in switches.items() if not is_on]
    return f" w/o {', '.join(off)}" if off else " (full)"


def _entry_name(learner: LearnerRecord) -> str:
    return learner.variant.of if learner.variant else learner.name
