"""Finding a suite: a path, or the name of one that ships with mvbench."""

from pathlib import Path

from mvbench.errors import InputError, suggest


def shipped_suites() -> dict[str, Path]:
    """The shipped suites by name. A wheel has them beside this file, a checkout at its top."""
    here = Path(__file__).parent
    folder = here / "shipped" if (here / "shipped").is_dir() else here.parents[1] / "suites"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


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
