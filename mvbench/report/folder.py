"""Writing outputs into a folder without losing anyone's edits.

A manifest has the digest of each file as it was written. A file that no longer has that digest
is someone's work: it stays, and the new version goes beside it, as `table.new.tex`.
"""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from mvbench.io.paths import write_atomically

FIGURES, TABLES = "figures", "tables"


class OutputFolder:
    """A folder, and what its manifest says was last written into it."""

    def __init__(self, path: Path, manifest_name: str) -> None:
        self.path, self._manifest_path = path, path / manifest_name
        try:
            self._manifest = dict(json.loads(self._manifest_path.read_bytes()))
        except (OSError, ValueError, TypeError):
            self._manifest = {}

    def recorded(self, key: str) -> dict[str, str]:
        """One of the manifest's tables of text. It is empty if it is missing or damaged."""
        table = self._manifest.get(key)
        if not isinstance(table, dict):
            return {}
        return {name: value for name, value in table.items() if isinstance(value, str)}

    def untouched(self, name: str) -> bytes | None:
        """The file's content, if it is exactly as it was last written."""
        content = self._read(name)
        if content is None or _digest(content) != self.recorded("files").get(name):
            return None
        return content

    def write(self, files: Mapping[str, bytes], about: Mapping[str, Any]) -> None:
        """Write the files, remove the outdated ones, and write a manifest that opens with `about`.

        Each file is replaced whole or not at all.
        """
        own = {*self.recorded("files").values(), *self.recorded("unfinished")}
        places = {name: self._place(name, content, own) for name, content in files.items()}
        digests = {places[name]: _digest(content) for name, content in files.items()}
        # If writing is cut short, the files that were replaced must not pass for edited ones.
        unfinished = self.recorded("unfinished") | {digest: n for n, digest in digests.items()}
        self._write_manifest(self._manifest | {"unfinished": unfinished})
        for name, content in files.items():
            write_atomically(self.path / places[name], content)
        for name in self.recorded("files").keys() - digests.keys():
            self._remove_if_untouched(name)
        kept = {name: place for name, place in places.items() if place != name}
        self._write_manifest({**about, "files": digests, "kept": kept})

    def newest(self, name: str) -> Path:
        """Where the version of a file that was last written is."""
        return self.path / self.recorded("kept").get(name, name)

    def notices(self) -> list[str]:
        """A sentence for each edited file that the last writing kept."""
        return [
            f"Kept {self.path / name}, which seems to have been edited. The new version is "
            f"{self.path / place}. Remove the edited file to have it written again."
            for name, place in self.recorded("kept").items()
        ]

    def _place(self, name: str, content: bytes, own: set[str]) -> str:
        """The name, or the first one beside it, under which nobody's work is lost."""
        present = self._read(name)
        if present is None or present == content or _digest(present) in own:
            return name
        path = PurePosixPath(name)
        return self._place(str(path.with_suffix(f".new{path.suffix}")), content, own)

    def _remove_if_untouched(self, name: str) -> None:
        parent = str(PurePath(name).parent)
        if parent in (".", FIGURES, TABLES) and self.untouched(name) is not None:
            (self.path / name).unlink()
            with contextlib.suppress(OSError):  # It goes only once it is empty.
                (self.path / parent).rmdir()

    def _read(self, name: str) -> bytes | None:
        path = self.path / name
        return path.read_bytes() if path.is_file() else None

    def _write_manifest(self, manifest: dict[str, Any]) -> None:
        text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
        write_atomically(self._manifest_path, text.encode())
        self._manifest = manifest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
