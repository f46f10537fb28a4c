"""Finding a suite or a reference: a path, or the name of one that ships with mvbench."""

from pathlib import Path

from mvbench.errors import InputError, suggest
from mvbench.store.database import FILE_NAME
from mvbench.store.packed import INDEX_NAME, Packed
from mvbench.store.reference import Reference

_READERS = {FILE_NAME: Reference.read, INDEX_NAME: Packed.read}


def _shipped(pattern: str) -> list[Path]:
    """A wheel has them beside this file, a checkout at its top."""
    here = Path(__file__).parent
    folder = here / "shipped" if (here / "shipped").is_dir() else here.parents[1] / "suites"
    return sorted(folder.glob(pattern), key=lambda path: path.with_suffix(""))


def shipped_suites() -> dict[str, Path]:
    """The shipped suites by name."""
    return {path.stem: path for path in _shipped("*.yaml")}


def shipped_references() -> dict[str, Path]:
    """The folders of the shipped references by name."""
    return {path.parent.name: path.parent for path in _shipped(f"references/*/{INDEX_NAME}")}


def find_reference(name: str | Path, beside: Path = Path()) -> Reference:
    """The shipped reference, the folder or the file of results that `name` means."""
    path, shipped = beside / Path(name).expanduser(), shipped_references()
    files = [path] if path.name in _READERS else [path / each for each in _READERS]
    files = [file for file in files if file.is_file()]
    if str(name) in shipped:
        if files and path.resolve() != shipped[str(name)].resolve():
            raise InputError(
                f"'{name}' is both a shipped reference and the folder {path}. Write './{name}' for "
                "the folder, or rename it."
            )
        return Packed.read(shipped[str(name)])
    if not files:
        raise InputError(
            f"no results in {path}, and no shipped reference named '{name}'. "
            + suggest(name, shipped)
        )
    if len(files) > 1:
        raise InputError(f"{path} holds both a run and a pack. Name {files[0]} or {files[1]}.")
    return _READERS[files[0].name](files[0].parent)


def name_of(reference: Reference) -> str:
    """What a report calls a reference. Only a shipped one has a shipped one's name."""
    folder = reference.folder.resolve()
    namesake = shipped_references().get(folder.name, folder)
    return folder.name if namesake.resolve() == folder else f"./{folder.name}"


def find_suite(name: str | Path) -> Path:
    """The suite file that `name` means. A file of that name wins over a shipped suite."""
    path, shipped = Path(name).expanduser(), shipped_suites()
    if path.exists() and not path.is_dir():
        return path
    if str(name) in shipped:
        return shipped[str(name)]
    nearby = [str(each) for each in path.parent.glob("*.y*ml")]
    hint = suggest(path.stem if path.stem in shipped else name, [*nearby, *shipped])
    raise InputError(f"{name}: no such suite file, and no shipped suite of that name. {hint}")


def summary_of(path: Path) -> str:
    """The comment on a shipped suite's first line."""
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
