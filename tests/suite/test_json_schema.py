import json

import pytest
from jsonschema import Draft202012Validator
from pydantic import ValidationError

from mvbench.suite.json_schema import suite_schema
from mvbench.suite.lookup import shipped_suites
from mvbench.suite.schema import Entry, Section, Suite
from mvbench.suite.source import read_yaml

LEAST = {"datasets": ["ionosphere"], "learners": ["mvmed"]}


@pytest.fixture(scope="module")
def validator():
    return Draft202012Validator(json.loads(json.dumps(suite_schema())))


def uses(value):
    if isinstance(value, Entry):
        yield value.use
    if isinstance(value, Section):
        value = [item for _, item in value]
    for item in value if isinstance(value, list) else ():
        yield from uses(item)


def product_accepts(suite):
    """The models let any `use` through, so a test for a name stands in for the registry."""
    try:
        parsed = Suite.model_validate(suite)
    except ValidationError:
        return False
    return all(isinstance(use, str) and use.islower() for use in uses(parsed))


def test_it_is_a_json_schema(validator):
    Draft202012Validator.check_schema(validator.schema)
    assert validator.schema["$schema"] == Draft202012Validator.META_SCHEMA["$id"]


@pytest.mark.parametrize("name", shipped_suites())
def test_shipped_suites_are_valid(name, validator):
    validator.validate(read_yaml(shipped_suites()[name])[0])


@pytest.mark.parametrize(
    "change",
    [
        {"datasets": "ionosphere", "learners": {"use": "med", "views": 0}},
        {"datasets": {"use": "ionosphere", "views": "pca-split", "params": None, "name": 2013}},
        {"protocol": None, "seed": None, "plugins": None, "compare": {"tests": None}},
        {"protocol": {"split": "kfold", "tune": "none", "metrics": "error", "unlabeled": 0.5}},
        {"plugins": "mine.py", "notes": "One paragraph.", "compare": {"tests": "wilcoxon"}},
        {"published": {"scores": {"ionosphere": {"mvmed": 91, "med": [90.1, 2]}}}},
    ],
    ids=str,
)
def test_shorthand_is_valid(change, validator):
    assert product_accepts(LEAST | change)
    validator.validate(LEAST | change)


@pytest.mark.parametrize(
    "change",
    [
        {"learner": "svm"},
        {"learners": None},
        {"learners": []},
        {"learners": [""]},
        {"learners": [{"name": "no use"}]},
        {"learners": [{"use": "svm", "c": 1}]},
        {"learners": [{"use": "svm", "grid": [1, 2]}]},
        {"learners": [{"use": "svm", "views": [-1]}]},
        {"datasets": [{"use": "ads", "sample": 0.5}]},
        {"seed": "one"},
        {"protocol": {"unlabeled": "all"}},
        {"protocol": {"split": {"use": "random", "train": 0.1}}},
        {"compare": {"alpha": 5}},
        {"compare": {"tests": ["t-test"]}},
        {"published": {"scores": {"ionosphere": {"mvmed": [1, 2, 3]}}}},
    ],
    ids=str,
)
def test_mistakes_are_invalid(change, validator):
    assert not product_accepts(LEAST | change)
    assert not validator.is_valid(LEAST | change)


def variants(value):
    """Every copy of `value` with one part, at any depth, replaced by a value of another shape."""
    yield from (None, "text", "", 3, -1, 0.5, True, [], ["text"], [[]], [None], {}, {"use": "x"})
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: other} for other in variants(item))
    elif isinstance(value, list):
        yield from ([other] for item in value[:1] for other in variants(item))


def test_the_schema_and_the_product_agree_on_every_key(validator):
    reference = {"use": "x", "name": "y", "params": {"a": 1}}
    entries = {
        "datasets": [reference | {"views": [reference], "sample": 10}],
        "learners": [reference | {"views": [0], "grid": {"c": [1]}}],
        "protocol": {"split": reference, "metrics": [reference]},
    }
    # The dump spells out every key, so that one added to the models is tried too.
    full = Suite.model_validate(entries).model_dump()
    disputed = [s for s in variants(full) if validator.is_valid(s) != product_accepts(s)]
    assert not disputed
