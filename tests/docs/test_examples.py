"""Runs the snippets of the README and the manual: a page at a time, in order, in an empty folder.

What is done with a fenced block is decided by the first of these that fits:

- After `<!-- not run: REASON -->`, nothing.
- After `<!-- file: x.csv -->`, or if its first line is a comment with only a file's name, such as
  `# mine.py`, it is written to that file.
- `python` is executed, in one namespace for the page. A warning from mvbench, such as that of a
  failed cell, is a failure.
- `yaml` must parse and, if it has `datasets` and `learners`, load as a suite.
- In `sh`, each line that starts with `mvbench` must exit with 0. It runs in this process, and may
  end in `> FILE`. Other lines, `cd` among them, are passed over.
"""

import re
import shlex
import traceback
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from mvbench.registry.catalogue import HOOKS
from mvbench.registry.files import forget_plugin_files
from mvbench.suite.binding import load_suite
from mvbench.suite.source import read_yaml

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Snippet:
    place: str
    language: str
    text: str
    file: str | None


def snippets(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    for before, token in zip([None, *tokens], tokens, strict=False):
        comment = before.content if before and before.type == "html_block" else ""
        if token.type != "fence" or re.match(r"\s*<!-- not run: \w.*-->", comment, re.DOTALL):
            continue
        named = re.match(r"\s*<!-- file: (\S+) -->", comment) or re.match(
            r"# ([\w/-][\w./-]*\.[a-z]\w*)\n", token.content
        )
        place = f"{page.name}:{token.map[0] + 1}"
        yield Snippet(place, token.info.strip(), token.content, named and named[1])


def run_python(snippet, namespace):
    with warnings.catch_warnings():
        # mvbench attributes its warnings to the caller, which here is the snippet.
        warnings.filterwarnings("error", module="__main__")
        exec(compile(snippet.text, snippet.place, "exec"), namespace)


def load_yaml(path):
    data, _ = read_yaml(path)
    if isinstance(data, dict) and {"datasets", "learners"} <= set(data):
        load_suite(path)


def run_commands(text, cli):
    for line in text.replace("\\\n", " ").splitlines():
        if line.split()[:1] != ["mvbench"]:
            continue
        words = shlex.split(line, comments=True)[1:]
        redirected = words[-2:-1] == [">"]
        result = cli(*(words[:-2] if redirected else words))
        assert not result.status, f"'{line}' exited with {result.status}:\n{result.err}{result.out}"
        if redirected:
            Path(words[-1]).write_text(result.out, encoding="utf-8")


@pytest.fixture
def failures(cli, write, tmp_path, monkeypatch):
    """Runs a page, and gives the traceback of each snippet that fails, by its place."""
    monkeypatch.chdir(tmp_path)

    def run(page):
        namespace, found = {"__name__": "__main__"}, {}
        for snippet in snippets(page):
            try:
                if snippet.file:
                    write(snippet.file, snippet.text)
                elif snippet.language == "python":
                    run_python(snippet, namespace)
                elif snippet.language == "yaml":
                    load_yaml(write("snippet.yaml", snippet.text))
                elif snippet.language == "sh":
                    run_commands(snippet.text, cli)
            except Exception:
                found[snippet.place] = traceback.format_exc(limit=-3)
        return found

    yield run
    forget_plugin_files()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_snippet_works(page, failures):
    if found := failures(page):
        pytest.fail("\n".join(f"{place}\n{why}" for place, why in found.items()), pytrace=False)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", "import mvbench; mvbench.no_such_name"),
        ("python", "import warnings; warnings.warn('a cell failed')"),
        ("yaml", "{datasets: ionosphere, learners: no-such-learner}"),
        ("sh", "mvbench show no-such-learner  # a comment"),
    ],
)
def test_a_broken_snippet_fails_unless_it_is_excused(language, text, failures, write):
    block = f"```{language}\n{text}\n```\n"
    page = write("page.md", f"{block}\n<!-- not run: it is broken -->\n{block}")
    assert list(failures(page)) == ["page.md:1"]


def test_snippets_share_their_files_and_names(failures, write, tmp_path):
    text = """
        <!-- file: data/x.csv -->
        ```csv
        a,b
        ```
        ```python
        from pathlib import Path
        ```
        ```python
        Path("data/x.csv").rename("y.csv")
        ```
        ```sh
        mvbench --version > version.txt
        ```
        """
    assert not failures(write("page.md", text))
    assert (tmp_path / "y.csv").read_text() == "a,b\n"
    assert (tmp_path / "version.txt").read_text().startswith("mvbench ")


@pytest.mark.parametrize("hook", HOOKS)
def test_the_plugin_guide_runs_an_example_of_each_hook(hook, write):
    guide = list(snippets(ROOT / "docs" / "plugins.md"))
    files = {each.file: write(each.file, each.text) for each in guide if each.file}
    assert any("mvbench run suite.yaml --strict" in each.text for each in guide)
    suite = load_suite(files["suite.yaml"])
    forget_plugin_files()
    steps = [step for dataset in suite.datasets for step in dataset.pipeline]
    used = [*suite.datasets, *steps, *suite.learners, suite.splitter, *suite.metrics]
    used += [*suite.conditions, suite.tuning.search]
    assert HOOKS[hook] in {type(each.spec) for each in used if each.plugin.name in files}
