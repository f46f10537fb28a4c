"""Data files that are downloaded on first use and always checked against their SHA-256."""

import contextlib
import hashlib
import math
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from mvbench.errors import DataUnavailable

CONNECT_SECONDS = 3
READ_SECONDS = 8
TRIES = 3
PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
_BUSY = (408, 429, 500, 502, 503, 504)


@dataclass
class _Network:
    offline: bool = False
    unreachable: dict[str, str] = field(default_factory=dict)  # Why, for each host.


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
        switch = os.environ.get("MVBENCH_OFFLINE", "").lower()
        if _network.get(_Network()).offline or switch not in ("", "0", "false", "no", "off"):
            raise DataUnavailable("downloads are off (--offline or MVBENCH_OFFLINE)")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                _transfer(self.url, path := Path(folder) / "download")
                if self.member:
                    with zipfile.ZipFile(path) as archive:
                        path = Path(archive.extract(self.member, Path(folder) / "members"))
                if sha256_of(path) != self.sha256:
                    raise DataUnavailable(f"the copy at {self.url} has the wrong SHA-256")
                path.replace(target)
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise DataUnavailable(f"its download failed: {error}") from None


def _transfer(url: str, path: Path) -> None:
    """Try again after a lost connection or a busy server. Give up on a host that is not there."""
    import pooch
    import requests

    unreachable, host = _network.get(_Network()).unreachable, urlsplit(url).netloc
    for tries in range(1, TRIES + 1):
        if host in unreachable:
            break
        try:
            pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))(url, str(path), None)
            return
        except requests.RequestException as error:
            cause, worth_retrying = _lasting_cause(error, host)
            if cause and not (worth_retrying and tries < TRIES):
                unreachable[host] = cause
            elif tries == TRIES or (pause := _pause(error, tries)) > LONGEST_PAUSE_SECONDS:
                raise
            else:
                time.sleep(pause)
    raise DataUnavailable(unreachable[host])


def _lasting_cause(error: Exception, host: str) -> tuple[str, bool]:
    """What would stop every file of this host, if anything, and whether it may yet pass."""
    from requests import exceptions
    from urllib3.exceptions import MaxRetryError

    inner = error.args[0] if error.args else None
    reason = getattr(inner, "reason", inner)
    if isinstance(error, exceptions.ProxyError):
        return f"the proxy does not connect to {host} ({reason}). Check HTTPS_PROXY", True
    if isinstance(error, exceptions.SSLError):
        remedy = "If your network has its own certificates, name them in REQUESTS_CA_BUNDLE"
        return f"TLS failed with {host} ({reason}). {remedy}", "CERTIFICATE" not in str(reason)
    # Only a connection that was never made comes wrapped in a MaxRetryError.
    if isinstance(error, exceptions.Timeout) or isinstance(inner, MaxRetryError):
        return f"{host} cannot be reached", not isinstance(error, exceptions.Timeout)
    return "", True


def _pause(error: Any, tries: int) -> float:
    """The seconds to wait, as the server asks if it does. Infinite if waiting would not help."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    if error.response is None:
        return PAUSE_SECONDS * tries
    if error.response.status_code not in _BUSY:
        return math.inf
    try:
        return Retry().parse_retry_after(error.response.headers["Retry-After"])
    except (KeyError, InvalidHeader):
        return PAUSE_SECONDS * tries
