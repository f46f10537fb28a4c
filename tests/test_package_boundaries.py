import ast
from pathlib import Path

import pytest

PLUGINS = sorted((Path(__file__).parents[1] / "plugins").glob("mvbench_*"))


@pytest.mark.parametrize("package", PLUGINS, ids=lambda path: path.name)
def test_a_plugin_calls_no_underscored_method_of_another_package(package):
    trees = [ast.parse(path.read_bytes()) for path in package.rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    called = {getattr(node.func, "attr", "") for node in nodes if isinstance(node, ast.Call)}
    foreign = {name for name in called - own if name.startswith("_") and not name.endswith("__")}
    assert foreign <= {"_replace", "_asdict"}  # A named tuple's, which are public.
