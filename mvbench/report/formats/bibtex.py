"""Citations as a BibTeX file."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from mvbench.records import Citation
from mvbench.report.formats.tex_text import escape

_VENUE_FIELDS = {"article": "journal", "inproceedings": "booktitle", "misc": "howpublished"}
_ARTICLES = ("a", "an", "the", "on")


def render(citations: Iterable[Citation | str]) -> str:
    """An entry for each citation."""
    entries = []
    for key, citation in by_key(citations).items():
        _, kind, fields = _parts(citation)
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@{kind}{{{key},\n{lines}}}\n")
    return "\n".join(entries)


def by_key(citations: Iterable[Citation | str]) -> dict[str, Citation | str]:
    """Each citation under a key of its own, such as `sun2013multi`."""
    found: dict[str, Citation | str] = {}
    for citation in citations:
        stem, _, _ = _parts(citation)
        keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        found[next(key for key in keys if key not in found)] = citation
    return found


def _parts(citation: Citation | str) -> tuple[str, str, dict[str, str]]:
    """The stem of a citation's key, its kind of entry and its fields."""
    if isinstance(citation, str):
        stem = "".join(_words(citation)[:3]) or "reference"
        return stem, "misc", {"key": stem, "note": escape(citation)}
    family = "".join(_words("".join(citation.authors[:1]).split(",")[0]))
    word = next((word for word in _words(citation.title) if word not in _ARTICLES), "")
    kind = citation.kind if citation.venue else "misc"
    fields = {
        "author": " and ".join(map(_author, citation.authors)),
        # The inner braces keep a style from lowering the case of a name such as SVM-2K.
        "title": f"{{{escape(citation.title)}}}",
        _VENUE_FIELDS[kind]: escape(citation.venue),
        "volume": escape(str(citation.volume)),
        "pages": "--".join(map(escape, re.split(r"\s*[-–]+\s*", citation.pages))),
        "doi": re.sub(r"[{}\\\s]", "", citation.doi),  # Styles print it verbatim.
        "year": escape(str(citation.year)),
    }
    return f"{family}{citation.year}{word}", kind, fields


def _author(name: str) -> str:
    """Anything but "Family, Given" is braced, so that BibTeX does not take it apart."""
    if name == "others" or (name.count(",") == 1 and " and " not in name and name[-1] != ","):
        return escape(name)
    return f"{{{escape(name)}}}"


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", plain.lower())
