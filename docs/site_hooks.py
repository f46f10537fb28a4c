"""What MkDocs needs to build the site from pages that are written to be read in the repository.

The site has the README and all that its links lead to, each at its path in the repository.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"\]\((?!https?:|#)([^)#\s]+)")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    waiting = [ROOT / "README.md", *(ROOT / str(each) for each in config.extra_javascript)]
    while waiting:
        path = waiting.pop().resolve()
        name = path.relative_to(ROOT).as_posix()
        if path.is_file() and files.get_file_from_path(name) is None:
            files.append(File.generated(config, name, abs_src_path=str(path)))
            if path.suffix == ".md":
                waiting += (path.parent / to for to in LINK.findall(path.read_text("utf-8")))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return markdown.replace("<details>", '<details markdown="1">')


def on_page_content(html: str, page: Page, **_: object) -> str:
    if not page.file.src_uri.startswith("reports/published/leaderboard"):
        return html
    page.meta["hide"] = ["toc"]  # The table needs the room.
    return f'<div class="sortable">{html}</div>'
