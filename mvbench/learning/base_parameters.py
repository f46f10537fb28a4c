"""The parameters that the base of learners acts on, wherever a learner declares them.

Their annotations, such as `Scale`, carry the mark `FOR_THE_BASE`. A learner's own parameter of the
same name has no such mark, and is left to the learner.
"""

from mvbench.parameters import signature_of

FOR_THE_BASE = "the base of learners acts on this parameter"


def base_parameters(learner: type) -> frozenset[str]:
    """The names of the marked parameters of a class and of its ancestors."""
    return frozenset(
        parameter.name
        for ancestor in learner.__mro__
        if "__init__" in vars(ancestor) and ancestor is not object
        for parameter in signature_of(ancestor).parameters.values()
        if FOR_THE_BASE in parameter.marks
    )
