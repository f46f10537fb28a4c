"""Opening text files, whatever encoding they were saved in."""

import codecs
import contextlib
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TextIO

from mvbench.errors import InputError


@contextlib.contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8, UTF-16 or Windows-1252 text, gzipped or not. Line ends are left as they are."""
    try:
        with path.open("rb") as file:
            zipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            content: IO[bytes] = gzip.GzipFile(fileobj=file) if zipped else file  # type: ignore[assignment]
            encoding = _encoding(content, path)
            content.seek(0)
            yield io.TextIOWrapper(content, encoding, newline="")
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        raise InputError(f"{path} is damaged, or is not text: {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _encoding(content: IO[bytes], path: Path) -> str:
    head = content.read(4096)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) < len(head) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    if sum(byte < 9 or 13 < byte < 26 for byte in head) > 2 + len(head) / 50:
        raise InputError(f"{path} is not a text file.")
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while head:
            decoder.decode(head)
            head = content.read(1 << 20)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"
