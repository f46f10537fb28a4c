"""`mvbench fetch`."""

from pathlib import Path

from mvbench.cli.messages import tell, tell_how_to_get
from mvbench.errors import DataUnavailable, InputError, suggest
from mvbench.io.remote import downloads
from mvbench.records import DatasetRecord
from mvbench.registry.catalogue import Registry
from mvbench.specs import DatasetSpec
from mvbench.suite.binding import load_suite
from mvbench.suite.lookup import shipped_suites


def fetch(target: str) -> bool:
    """Get the files of a suite or a data set, and say where they are. False if any is missing."""
    missing = []
    with downloads(offline=False):
        for spec in _datasets(target):
            try:
                places = [str(file.fetch()) for file in spec.files]
            except DataUnavailable as error:
                files = {file.name: file.source for file in spec.files}
                missing.append(
                    DatasetRecord(spec.name, spec.name, unavailable=str(error), files=files)
                )
            else:
                print(f"{spec.name}: {', '.join(places) or 'needs no download'}", flush=True)
    tell_how_to_get(missing)
    return not missing


def _datasets(target: str) -> list[DatasetSpec]:
    if Path(target).is_file() or target in shipped_suites():
        suite = load_suite(target)
        tell(*suite.warnings)
        return list(dict.fromkeys(entry.spec for entry in suite.datasets))
    specs = {spec.name: spec for spec in Registry().all(DatasetSpec)}
    if target not in specs:
        hint = suggest(target, [*specs, *shipped_suites()])
        raise InputError(f"{target}: no such suite or data set. {hint}")
    return [specs[target]]
