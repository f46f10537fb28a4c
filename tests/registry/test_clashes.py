import pytest

import mvbench
from mvbench import InputError
from mvbench.registry.catalogue import Registry

IMPORTS = {
    "at the top": "from model import NAME\ndef name(): return NAME",
    "in a function": "def name():\n    from model import NAME\n    return NAME",
    "by name": "import importlib\ndef name(): return importlib.import_module('model').NAME",
    "from a folder": (
        "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'repo'))\n"
        "from model import NAME\ndef name(): return NAME"
    ),
}
HOOK = """
import mvbench
@mvbench.hookimpl
def mvbench_metrics():
    return [mvbench.MetricSpec("{}", lambda *_: name())]
"""


@pytest.fixture
def plugin(write):
    def plugin(folder, how, module="model"):
        code = IMPORTS[how].replace("model", module)
        place = "repo/" if how == "from a folder" else ""
        write(f"{folder}/{place}{module}.py", f"NAME = '{folder}'")
        return write(f"{folder}/plugin.py", code + HOOK.format(folder))

    return plugin


def answer(registry, name):
    return registry.get(mvbench.MetricSpec, name).make()


@pytest.mark.parametrize("how", IMPORTS)
def test_two_plugins_with_a_module_of_one_name_are_refused(plugin, how):
    with pytest.raises(InputError, match=r"imports its own .*model.py, but would get .*model.py"):
        Registry([plugin("a", how), plugin("b", how)])


@pytest.mark.parametrize("how", IMPORTS)
def test_one_after_the_other_each_gets_its_own(plugin, how):
    assert [answer(Registry([plugin(name, how)]), name) for name in "ab"] == ["a", "b"]


def test_a_namesake_that_nobody_imports_is_no_clash(plugin, write):
    write("b/model.py", "NAME = 'unused'")
    registry = Registry([plugin("a", "at the top"), plugin("b", "at the top", "other")])
    assert [answer(registry, name) for name in "ab"] == ["a", "b"]
