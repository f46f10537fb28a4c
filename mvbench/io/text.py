"""Opening text files, whichever common encoding and compression they were saved with."""

import io
import math
from pathlib import Path

import charset_normalizer
from xopen import xopen

from mvbench.errors import InputError
from mvbench.io.limits import check_memory

_BLOCK = 2**24
_COPIES = 3  # The bytes, their text, and the text as UTF-8.
_GUESSED = (
    "The text is not UTF-8, and was read as Windows-1252, which is a guess. If letters look "
    "wrong, save it as UTF-8, or name its 'encoding', such as cp1251."
)


class TextFile(io.TextIOWrapper):
    """An open file of text. `notes` has a sentence if its encoding was guessed."""

    def __init__(self, text: str, notes: tuple[str, ...]) -> None:
        super().__init__(io.BytesIO(text.encode()), "utf-8-sig", newline="")
        self.notes = notes


def open_text(path: Path, encoding: str | None = None) -> TextFile:
    """Open text in `encoding`, or else in the first of UTF-8, UTF-16 and Windows-1252 that fits.

    The result's `notes` say if the encoding was guessed. Line ends are kept, and NUL characters
    dropped. The file may be compressed with gzip, bzip2, xz or Zstandard.
    """
    content = _content(path)
    notes: tuple[str, ...] = ()
    if encoding is None:
        # The library ranks by a sample of prose, and would take UTF-8 with many symbols for noise.
        # With a sample of one byte, it asks only which encoding decodes the whole file.
        match = charset_normalizer.from_bytes(
            content,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            preemptive_behaviour=False,
            steps=1,
            chunk_size=1,
            threshold=math.inf,
        ).best()
        if match is None:
            raise InputError(
                f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8. A "
                "data set also takes the key 'encoding', such as cp1251."
            )
        encoding = match.encoding
        if encoding == "cp1252":
            notes = (_GUESSED,)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, row {line}: not {encoding} text.") from None
    except LookupError:
        raise InputError(f"{path}: '{encoding}' is not the name of an encoding.") from None
    return TextFile(text.replace("\0", ""), notes)


def _content(path: Path) -> bytes:
    try:
        check_memory(_COPIES * path.stat().st_size, f"{path}, read as text,")
        stored = io.BytesIO(path.read_bytes())  # Without a name, so that the content decides.
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    blocks: list[bytes] = []
    try:
        with xopen(stored, "rb", threads=0) as file:
            while block := file.read(_BLOCK):
                check_memory(_COPIES * _BLOCK * len(blocks), f"{path}, read as text,")
                blocks.append(block)
    except InputError:
        raise
    except Exception as error:  # Each decompressor has errors of its own.
        raise InputError(f"{path} is damaged: {error}") from None
    return b"".join(blocks)
