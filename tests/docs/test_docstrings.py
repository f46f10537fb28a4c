import doctest
import importlib
from pathlib import Path

import pytest

from mvbench import LearnerSpec
from mvbench.registry.catalogue import Registry

ROOT = Path(__file__).parents[2]
MODULES = [
    ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__")
    for top in (ROOT, ROOT / "plugins")
    for path in sorted(top.glob("mvbench*/**/*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(importlib.import_module(module), verbose=False)
    assert attempted
    assert not failed


def test_every_learner_has_an_example():
    specs = Registry().of_any_task(LearnerSpec)
    lacking = [spec.name for spec in specs if ">>>" not in spec.make.__doc__]
    assert lacking == []
