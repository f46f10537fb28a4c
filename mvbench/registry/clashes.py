"""Refusing plugin files whose modules hide each other: a process has one module of each name."""

from collections.abc import Sequence

from mvbench.errors import InputError
from mvbench.registry.files import PluginFile
from mvbench.registry.sources import footprint


def check_no_clash(plugins: Sequence[PluginFile]) -> None:
    """Raise if a plugin imports a module of its own, at any time, and would get another's."""
    if len(plugins) < 2:
        return
    for plugin in plugins:
        others = [folder for each in plugins if each != plugin for folder in each.folders]
        for name, found in footprint([plugin.module]).files.items():
            own = [folder / name for folder in plugin.folders if (folder / name).is_file()]
            found = found.resolve()
            hidden = own and found not in [file.resolve() for file in own]
            if hidden and found in [(folder / name).resolve() for folder in others]:
                raise InputError(
                    f"the plugin {plugin.path} imports its own {own[0]}, but would get {found}, "
                    "which has the same name. Rename one of the two. Or run each plugin in a suite "
                    "of its own, and join the runs with 'mvbench merge'."
                )
