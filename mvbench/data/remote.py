"""Data files that are downloaded on first use and always checked against their SHA-256."""

import contextlib
import hashlib
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from mvbench.errors import DataUnavailable

CONNECT_SECONDS = 3
READ_SECONDS = 8


@dataclass
class _Network:
    offline: bool = False
    unreachable: set[str] = field(default_factory=set)


_network: ContextVar[_Network] = ContextVar("network")


@contextlib.contextmanager
def downloads(*, offline: bool) -> Iterator[None]:
    """Within this block, download nothing if `offline`, and wait for a dead host only once."""
    token = _network.set(_Network(offline))
    try:
        yield
    finally:
        _network.reset(token)


def cache_folder() -> Path:
    """Where downloads are kept: `$MVBENCH_CACHE`, or the user's cache folder."""
    folder = os.environ.get("MVBENCH_CACHE") or platformdirs.user_cache_dir("mvbench")
    return Path(folder).expanduser()


def sha256_of(path: Path) -> str:
    """The SHA-256 of a file's content, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class RemoteFile:
    """The file `name`, found at `url`; or, with `member`, at that path in the zip at `url`."""

    name: str
    url: str
    sha256: str
    member: str | None = None

    @property
    def source(self) -> str:
        """Where a person can get the file."""
        return f"{self.member} in {self.url}" if self.member else self.url

    def fetch(self) -> Path:
        """The checked file: from `$MVBENCH_DATA`, else from the cache, else downloaded into it."""
        cached = cache_folder() / self.name
        folder = os.environ.get("MVBENCH_DATA")
        places = [Path(folder).expanduser() / self.name, cached] if folder else [cached]
        present = [path for path in places if path.is_file()]
        for path in present:
            if sha256_of(path) == self.sha256:
                return path
        try:
            self._download(cached)
        except DataUnavailable as error:
            state = f"{present[0]} has the wrong SHA-256" if present else f"{self.name} is missing"
            raise DataUnavailable(f"{state}, and {error}") from None
        return cached

    def _download(self, target: Path) -> None:
        network, host = _network.get(_Network()), urlsplit(self.url).netloc
        switch = os.environ.get("MVBENCH_OFFLINE", "").lower()
        if network.offline or switch not in ("", "0", "false", "no", "off"):
            raise DataUnavailable("downloads are off (--offline or MVBENCH_OFFLINE)")
        if host in network.unreachable:
            raise DataUnavailable(f"{host} cannot be reached")

        import pooch
        import requests

        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                path = Path(folder) / "download"
                pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))(
                    self.url, str(path), None
                )
                if self.member:
                    with zipfile.ZipFile(path) as archive:
                        path = Path(archive.extract(self.member, Path(folder) / "members"))
                if sha256_of(path) != self.sha256:
                    raise DataUnavailable(f"the copy at {self.url} has the wrong SHA-256")
                path.replace(target)
        except (requests.ConnectionError, requests.Timeout):
            network.unreachable.add(host)
            raise DataUnavailable(f"{host} cannot be reached") from None
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise DataUnavailable(f"its download failed: {error}") from None
