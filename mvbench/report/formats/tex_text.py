"""Any text as ASCII that pdflatex and BibTeX take as text, with no package loaded."""

import re
import unicodedata

from mvbench.wording import one_line

# Braces are spelt out because BibTeX counts escaped ones too. `[` and `*` are wrapped because a
# table's `\\` would take them as its arguments.
_COMMANDS = {
    **{c: f"\\{c}" for c in "&%$#"},
    "_": r"\texttt{\char95}",  # The usual command draws a rule, which cannot be copied as text.
    **{c: f"{{{c}}}" for c in "[]*"},
    **{"\\": r"{\textbackslash}", "{": r"{\textbraceleft}", "}": r"{\textbraceright}"},
    **{"<": r"{\textless}", ">": r"{\textgreater}", "|": r"{\textbar}", "`": r"{\`{}}"},
    **{"~": r"{\textasciitilde}", "^": r"{\textasciicircum}", '"': r"\texttt{\char34}"},
    **{"ß": r"{\ss}", "ø": r"{\o}", "Ø": r"{\O}", "ł": r"{\l}", "Ł": r"{\L}", "\u0131": r"{\i}"},
    **{"æ": r"{\ae}", "Æ": r"{\AE}", "œ": r"{\oe}", "Œ": r"{\OE}", "–": "--", "—": "---"},
    **{"\u2018": "`", "\u2019": "'", "“": "``", "”": "''", "°": r"$^\circ$", "†": r"$^\dagger$"},
    **{"±": r"$\pm$", "≈": r"$\approx$", "×": r"$\times$", "−": "$-$", "·": r"$\cdot$"},
    **{"≤": r"$\leq$", "≥": r"$\geq$", "→": r"$\to$", "∞": r"$\infty$", "\u2113": r"$\ell$"},
    **{"²": "$^2$", "³": "$^3$", "\u03c2": r"$\varsigma$", "\u03bf": "$o$"},
    **{"‡": r"$^\ddagger$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "§": r"$^\S$"},
}
_ACCENTS = {
    **{"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"},
    **{"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d"},
    "\u0327": "c",
}
# TeX has no command for a Greek capital that looks like a Latin one.
_LATIN_TWINS = {
    **{"Alpha": "A", "Beta": "B", "Epsilon": "E", "Zeta": "Z", "Eta": "H", "Iota": "I"},
    **{"Kappa": "K", "Mu": "M", "Nu": "N", "Omicron": "O", "Rho": "P", "Tau": "T", "Chi": "X"},
}
_GREEK = re.compile(r"[\u0391-\u03a9\u03b1-\u03c9]")
_LIGATURES = ("--", "''", ",,")


def escape(text: str) -> str:
    """The text for LaTeX. A character that its fonts lack is given by number, as `[U+5B66]`."""
    text = unicodedata.normalize("NFC", one_line(text))
    return "".join(
        _character(c) + ("{}" if text.startswith(_LIGATURES, at) else "")
        for at, c in enumerate(text)
    )


def _character(character: str) -> str:
    return _known(character) or rf"{{[}}U+{ord(character):04X}{{]}}\allowbreak{{}}"


def _known(character: str) -> str | None:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isascii():
        return character
    if _GREEK.match(character) and (name := unicodedata.name(character, "")):
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        letter = letter.title() if character.isupper() else letter
        return _LATIN_TWINS.get(letter, f"$\\{letter}$")
    parts = unicodedata.normalize("NFKD", character)
    base, rest = parts[0], parts[1:]
    if parts == character:
        return None
    if rest and all(mark in _ACCENTS for mark in rest):
        accented = r"\i" if base == "i" else _known(base)
        if accented is None:
            return None
        for mark in rest:
            accented = f"{{\\{_ACCENTS[mark]}{{{accented}}}}}"
        return accented
    known = [_known(part) for part in parts]
    return "".join(filter(None, known)) if all(known) else None
