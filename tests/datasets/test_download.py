import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gmdash.datasets.download import bytes_to_download, fetch
from gmdash.datasets.files import RemoteFile
from gmdash.errors import InputError
from tests.support import free_port

CONTENT = bytes(range(256)) * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.path == "/gone":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:999], "/wrong": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(home, monkeypatch):
    monkeypatch.delenv("GMDASH_DATA")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def remote(server, route="/good"):
    url = f"http://127.0.0.1:{server.server_port}{route}"
    return RemoteFile("set/file.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest(), url)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_downloads_once_with_progress(server):
    file, seen = remote(server), []
    assert bytes_to_download([file]) == len(CONTENT)
    (path,) = fetch([file], lambda received, total: seen.append(received / total))
    assert path.read_bytes() == CONTENT
    assert len(seen) > 2
    assert seen == sorted(seen)
    assert seen[-1] == 1
    assert fetch([file]) == [path]
    assert (server.requests, bytes_to_download([file])) == (1, 0)


@pytest.mark.parametrize(
    ("route", "cause"), [("/cut", "cut off"), ("/wrong", "wrong hash"), ("/gone", "answered 404")]
)
def test_a_bad_download_is_explained_and_leaves_nothing(server, home, route, cause):
    with pytest.raises(InputError, match=f"{cause}.*GMDASH_DATA"):
        fetch([remote(server, route)])
    assert not files_in(home)


def test_no_network(server, home):
    with pytest.raises(InputError, match="Check your network"):
        fetch([replace(remote(server), url=f"http://127.0.0.1:{free_port()}/")])
    assert not files_in(home)


def test_an_interrupted_download_leaves_nothing(server, home):
    def interrupt(received, total):
        if received:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch([remote(server)], interrupt)
    assert not files_in(home)


def test_a_damaged_download_is_fetched_again(server):
    (path,) = fetch([remote(server)])
    path.write_bytes(b"damaged")
    assert fetch([remote(server)])[0].read_bytes() == CONTENT


def test_the_mirror_comes_first_and_is_checked_too(server, tmp_path, monkeypatch):
    copy = tmp_path / "mirror" / "set" / "file.bin"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT)
    monkeypatch.setenv("GMDASH_DATA", str(tmp_path / "mirror"))
    assert fetch([remote(server)]) == [copy]

    copy.write_bytes(b"edited")
    with pytest.raises(InputError, match="GMDASH_DATA has the wrong hash"):
        fetch([remote(server)])
    assert (copy.read_bytes(), server.requests) == (b"edited", 0)
