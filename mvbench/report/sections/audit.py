"""What the audit of a data set found, apart from leaks, in sentences."""

from collections.abc import Iterator

from mvbench.records import Audit

_NOTABLE_SHARE = 0.05


def audit_remarks(audit: Audit) -> Iterator[str]:
    """On the largest class, duplicate rows, and absent or constant views."""
    if audit.majority is not None:
        yield f"Always predicting the largest class gives {audit.majority:.1%} accuracy."
    if audit.seen:
        sentence = f"{_share(audit.seen)} of test rows have a duplicate in training"
        if audit.seen >= _NOTABLE_SHARE:
            sentence += (
                ", which flatters learners that memorise ('distinct: true' drops duplicates)"
            )
        yield f"{sentence}."
    elif audit.seen is None and audit.repeated:
        yield f"{_share(audit.repeated)} of rows are duplicates of an earlier row."
    for view, share in audit.absent.items():
        yield f"{_share(share)} of rows lack the view '{view}'."
    for view in audit.constant_views:
        yield f"The view '{view}' is constant: it is the same in every row."


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "Under 0.1%"
