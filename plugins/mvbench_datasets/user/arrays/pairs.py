"""Training and test cohorts in one file, under paired names such as `Xtrain` and `Xtest`."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from mvbench import InputError
from mvbench_datasets.user.targets import may_lack_labels

from .labels import as_label_vector, find_label
from .presence import evident_indicator, indicator_variables
from .variables import Variables
from .views import ViewFinder

_TRAINING = re.compile(r"training|train|trn|tra|tr", re.IGNORECASE)
_TEST = ("testing", "test", "tst", "tes", "te", "ts", "tt")
_PER_ROW = ("id", "groups", "edges", "present")


class Twin(NamedTuple):
    """For `X_train`, the name `X_test` and the stem `X`."""

    name: str
    stem: str


def twin(name: str, names: Collection[str]) -> Twin | None:
    """Among `names`, the test cohort's counterpart of this one."""
    for found in reversed(list(_TRAINING.finditer(name))):
        before, after = name[: found.start()], name[found.end() :]
        for word in (case(each) for each in _TEST for case in (str.lower, str.title, str.upper)):
            if before + word + after in names:
                shared = before.rstrip("_.-") + after if before else after.lstrip("_.-")
                return Twin(before + word + after, shared)
    return None


def paired_keys(variables: Variables, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keys `views`, `label` and `test`, if the labels come as a pair. Otherwise none."""
    leaves = variables.leaves
    twins = {name: pair for name in leaves if (pair := twin(name, leaves))}
    own = {key: name for key in _PER_ROW if isinstance(name := given.get(key), str)}
    taken = {*own.values(), *(each.name for each in twins.values())}
    if not twins or variables.annotations:
        return {}
    try:
        label = find_label(variables, taken, [], may_lack_labels(given))
    except InputError:
        return {}  # The reading as one cohort asks for the labels.
    if label not in twins:
        return {}
    finder = ViewFinder(variables, as_label_vector(leaves[label]), taken | {label})
    finder.taken.update(indicator_variables(evident_indicator(finder)))
    chosen = list(finder.resolve(finder.find()).values())
    if single := [name for name in chosen if name not in twins]:
        raise variables.error(
            f"'{label}' and '{twins[label].name}' look like the labels of a training and a test "
            f"cohort, but '{single[0]}' has no counterpart for the test cohort. Name each cohort's "
            "`views` and `label`, the second's under `test`."
        )
    views = {twins[name].stem or "features": name for name in chosen}
    test = {
        key: twins[name].name for key, name in (own | {"label": label}).items() if name in twins
    }
    counterparts = {view: twins[name].name for view, name in views.items()}
    return {"views": views, "label": label, "test": {"views": counterparts, **test}}
