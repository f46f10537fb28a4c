"""Addresses of data files that are kept on GitHub."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from urllib.parse import quote

from mvbench.io import RemoteFile


@dataclass(frozen=True)
class Repository:
    """The repository "owner/name" at one commit, so that its files cannot change."""

    name: str
    commit: str

    def file(self, path: str, sha256: str, member: str | None = None) -> RemoteFile:
        """The file at `path`; or, with `member`, that file of the zip at `path`."""
        url = f"https://raw.githubusercontent.com/{self.name}/{self.commit}/{quote(path)}"
        return RemoteFile(PurePosixPath(member or path).name, url, sha256, member)

    def files(self, path: str, name: str, checksums: Mapping[str, str]) -> dict[str, RemoteFile]:
        """A file for each key of `checksums`, which fills the `{}` in `path` and in `name`.

        All data sets' files share one folder, so `name` says whose a file is.
        """
        return {
            key: replace(self.file(path.format(key), sha256), name=name.format(key))
            for key, sha256 in checksums.items()
        }
