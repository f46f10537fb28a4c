"""Downloads, against servers that these tests start on the loopback interface."""

import hashlib
import io
import shutil
import socket
import ssl
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from mvbench import DataUnavailable
from mvbench.io import RemoteFile, remote

CONTENT = b"the data" * 50
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    made = SimpleNamespace(data=tmp_path / "data", cache=tmp_path / "cache")
    made.data.mkdir()
    monkeypatch.setenv("MVBENCH_DATA", str(made.data))
    monkeypatch.setenv("MVBENCH_CACHE", str(made.cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MVBENCH_OFFLINE")
    monkeypatch.setattr(remote, "PAUSE_SECONDS", 0)
    return made


@pytest.fixture
def server():
    state = SimpleNamespace(files={"/x.mat": CONTENT}, requests=[], mishaps=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if state.mishaps:
                status, headers = state.mishaps.pop(0)
                if status:
                    self.send_response(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                return
            if self.path not in state.files:
                self.send_error(404)
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(state.files[self.path])

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        state.file = lambda path="x.mat", member=None: RemoteFile(
            "x.mat", f"http://127.0.0.1:{http.server_port}/{path}", SHA256, member
        )
        state.http = http
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        http.shutdown()


@pytest.fixture
def port():
    """A socket of our own, which refuses connections until it listens, and a file behind it."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield own, RemoteFile("x.mat", f"http://127.0.0.1:{own.getsockname()[1]}/x.mat", SHA256)


def zipped(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, CONTENT)
    return content.getvalue()


def test_lookup_goes_from_the_data_folder_to_the_cache_to_the_server(server, folders):
    assert server.file().fetch() == server.file().fetch() == folders.cache / "x.mat"
    assert [path.read_bytes() for path in folders.cache.iterdir()] == [CONTENT]
    (folders.data / "x.mat").write_bytes(CONTENT)
    assert server.file().fetch() == folders.data / "x.mat"
    assert server.requests == ["/x.mat"]


def test_damaged_copies_are_passed_over_and_the_users_is_left_alone(server, folders):
    folders.cache.mkdir()
    for folder in folders.data, folders.cache:
        (folder / "x.mat").write_bytes(b"damaged")
    assert server.file().fetch().read_bytes() == CONTENT
    assert (folders.data / "x.mat").read_bytes() == b"damaged"


def test_a_damaged_copy_is_named_when_there_is_no_other(server, folders):
    (folders.data / "x.mat").write_bytes(b"damaged")
    with remote.downloads(offline=True), pytest.raises(DataUnavailable) as caught:
        server.file().fetch()
    assert f"{folders.data / 'x.mat'} has the wrong SHA-256" in str(caught.value)


def test_a_download_with_the_wrong_checksum_is_not_kept(server, folders):
    server.files["/x.mat"] = b"something else"
    with pytest.raises(DataUnavailable, match="wrong SHA-256"):
        server.file().fetch()
    assert list(folders.cache.iterdir()) == []


def test_a_member_is_taken_out_of_its_zip(server, folders):
    server.files["/code.zip"] = zipped("data/x.mat")
    assert server.file("code.zip", "data/x.mat").fetch().read_bytes() == CONTENT
    assert [path.name for path in folders.cache.iterdir()] == ["x.mat"]


@pytest.mark.parametrize(
    "content",
    [zipped("other"), b"not a zip", zipped("x")[:31] + b"\xff" + zipped("x")[32:]],
    ids=["no such member", "not a zip", "damaged stream"],
)
def test_a_bad_zip_gets_a_message(server, content):
    server.files["/code.zip"] = content
    with pytest.raises(DataUnavailable, match="download failed"):
        server.file("code.zip", "x").fetch()


def test_a_missing_file_does_not_stop_other_downloads(server):
    with remote.downloads(offline=False):
        with pytest.raises(DataUnavailable, match="404"):
            server.file("gone.mat").fetch()
        assert server.file().fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(("variable", "flag"), [("1", False), ("true", False), ("0", True)])
def test_offline_sends_no_request(server, monkeypatch, variable, flag):
    monkeypatch.setenv("MVBENCH_OFFLINE", variable)
    with remote.downloads(offline=flag), pytest.raises(DataUnavailable, match="downloads are off"):
        server.file().fetch()
    assert server.requests == []


@pytest.mark.parametrize("variable", ["", "0", "false", "False", "no"])
def test_the_offline_variable_can_say_no(server, monkeypatch, variable):
    monkeypatch.setenv("MVBENCH_OFFLINE", variable)
    assert server.file().fetch().read_bytes() == CONTENT


def test_a_tilde_in_the_cache_variable_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MVBENCH_CACHE", "~/downloads")
    assert remote.cache_folder() == tmp_path / "downloads"


def test_a_port_that_refuses_is_reported(port):
    with pytest.raises(DataUnavailable, match=r"x\.mat is missing.*cannot be reached"):
        port[1].fetch()


def test_a_port_that_never_answers_is_waited_for_once_a_run(port, monkeypatch):
    silent, file = port
    silent.listen()
    silent.setblocking(False)
    monkeypatch.setattr(remote, "READ_SECONDS", 0.1)
    for _run in range(2):
        with remote.downloads(offline=False):
            for _file in range(3):
                with pytest.raises(DataUnavailable, match="cannot be reached"):
                    file.fetch()
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


DROPPED, CUT_SHORT = (None, {}), (200, {"Content-Length": "400"})


@pytest.mark.parametrize("mishap", [DROPPED, CUT_SHORT, (429, {}), (503, {"Retry-After": "?"})])
def test_a_passing_mishap_gets_three_tries_and_stops_no_other_file(server, mishap):
    server.mishaps += [mishap] * 5
    with remote.downloads(offline=False):
        with pytest.raises(DataUnavailable, match="download failed"):
            server.file().fetch()
        assert len(server.requests) == 3
        assert server.file().fetch().read_bytes() == CONTENT


def test_a_busy_server_says_how_long_to_wait(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(remote, "time", SimpleNamespace(sleep=pauses.append))
    server.mishaps += [(429, {"Retry-After": "7"}), (503, {"Retry-After": "3600"})]
    with pytest.raises(DataUnavailable, match="503"):
        server.file().fetch()
    assert pauses == [7]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_bad_certificate_is_named(server, tmp_path):
    pem = tmp_path / "self-signed.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    plain = server.http.get_request

    def over_tls():
        connection, address = plain()
        return context.wrap_socket(connection, server_side=True), address

    server.http.get_request = over_tls
    with pytest.raises(DataUnavailable, match=r"TLS failed.*certificate verify failed"):
        RemoteFile("x.mat", server.file().url.replace("http:", "https:"), SHA256).fetch()


def test_a_proxy_that_refuses_is_named(server, port, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{port[0].getsockname()[1]}")
    with pytest.raises(DataUnavailable, match="the proxy does not connect"):
        server.file().fetch()
