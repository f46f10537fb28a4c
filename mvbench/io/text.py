"""Opening text files, whichever common encoding and compression they were saved with."""

import io
import math
from pathlib import Path
from typing import TextIO

import charset_normalizer
from xopen import xopen

from mvbench.errors import InputError
from mvbench.io.limits import check_memory

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_REMEDY = (
    " This is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8. A data set "
    "also takes the key 'encoding', such as cp1251."
)
_BLOCK = 2**24
_COPIES = 3  # The bytes, their text, and the text as UTF-8.


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """Open text in `encoding`, or else in the first of UTF-8, UTF-16 and Windows-1252 that fits.

    Line ends are kept, and NUL characters dropped. The file may be compressed with gzip, bzip2, xz
    or Zstandard.
    """
    content = _content(path)
    remedy = ""
    if encoding is None:
        # The library's own ranking is made for prose, and takes a table of symbols for noise.
        fits = charset_normalizer.from_bytes(content, threshold=math.inf, cp_isolation=_ENCODINGS)
        encoding = min((each.encoding for each in fits), key=_ENCODINGS.index, default="utf-8")
        remedy = _REMEDY
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, row {line}: not {encoding} text.{remedy}") from None
    except LookupError:
        raise InputError(f"{path}: '{encoding}' is not the name of an encoding.") from None
    return io.TextIOWrapper(io.BytesIO(text.replace("\0", "").encode()), "utf-8-sig", newline="")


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
