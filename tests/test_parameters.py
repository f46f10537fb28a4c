import pickle
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest

from mvbench import ParameterError
from mvbench.parameters import (
    BOOLEAN,
    TEXT,
    Count,
    Positive,
    Seed,
    check_parameters,
    for_each_view,
    integer,
    list_of,
    number,
    one_of,
    per_view,
)


@pytest.mark.parametrize(
    ("allowed", "good", "bad"),
    [
        (number(above=0), [1, 1e-9, np.float32(2)], [0, True, "1", None, np.nan, np.inf, [1]]),
        (number(at_least=0, at_most=1), [0, 1], [-0.1, 1.1]),
        (number(below=1), [-5], [1, -np.inf]),
        (integer(at_least=1), [1, np.int64(3)], [0, 2.0, True]),
        (one_of("a", None), ["a", None], ["A", 0, ["a"], np.array(["a", "a"])]),
        (integer() | one_of("mean"), [0, "mean"], [-1, "max"]),
        (list_of(TEXT), [["a"], ("a", "b")], [[], "a", ["a", 1]]),
        (per_view(number(above=0)), [1, [1, 2], np.ones(2)], [0, [1, 0], []]),
        (BOOLEAN, [True, np.False_], [1, "true"]),
    ],
)
def test_ranges_take_what_they_say(allowed, good, bad):
    assert [value for value in good if not allowed.test(value)] == []
    assert [value for value in bad if allowed.test(value)] == []


def function(rows, /, size: Count, c: Positive = 1.0, anything=None): ...


@dataclass(kw_only=True)
class Estimator:
    size: "Annotated[int, integer(at_least=1)]"
    c: Positive = 1.0
    anything: object = None
    random_state: Seed = None


@pytest.mark.parametrize("target", [function, Estimator])
@pytest.mark.parametrize(
    ("values", "name", "message"),
    [
        ({}, "size", "is required"),
        ({"size": 0}, "size", "a whole number of at least 1, not 0"),
        ({"anything": [], "sise": 1}, "sise", "Did you mean 'size'"),
        ({"size": 1, "rows": 1}, "rows", "no parameter named 'rows'"),
        ({"size": 1, "c": "2^5"}, "c", "write 32.*log2"),
        ({"size": 1, "c": "10**-3"}, "c", "write 0.001.*log10"),
        ({"size": 1, "c": "10%"}, "c", "Write it as 0.1"),
        ({"size": 1, "c": "0,5"}, "c", "decimal point: 0.5"),
        ({"size": "1,000"}, "size", "write 1000,"),
    ],
)
def test_a_bad_parameter_is_named_with_its_remedy(target, values, name, message):
    with pytest.raises(ParameterError, match=message) as caught:
        check_parameters(target, values)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.name, str(copy)) == (name, str(caught.value))


def test_a_function_with_open_keywords_still_checks_the_declared_ones():
    def open_function(c: Positive = 1.0, **others): ...

    with pytest.raises(ParameterError, match="c must be"):
        check_parameters(open_function, {"other": 1, "c": 0})


def test_per_view_values_are_expanded_or_counted():
    assert for_each_view("kernel", "rbf", 2) == ["rbf", "rbf"]
    assert for_each_view("gamma", (1, 2), 2) == [1, 2]
    with pytest.raises(ParameterError, match="2 values for 3 views"):
        for_each_view("gamma", [1, 2], 3)
