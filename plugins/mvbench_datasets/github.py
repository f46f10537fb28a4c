"""Addresses of data files that are kept on GitHub."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from mvbench.io import RemoteFile


@dataclass(frozen=True)
class Repository:
    """The repository "owner/name" at one commit, so that its files cannot change."""

    name: str
    commit: str

    def file(self, path: str, sha256: str, member: str | None = None) -> RemoteFile:
        """The file at `path`; or, with `member`, that file of the zip at `path`."""
        url = f"https://raw.githubusercontent.com/{self.name}/{self.commit}/{path}"
        return RemoteFile(PurePosixPath(member or path).name, url, sha256, member)
