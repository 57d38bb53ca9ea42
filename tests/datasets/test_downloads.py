"""Downloads, from a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import pytest

import gatviz
from gatviz import GatvizError
from gatviz.datasets import downloads

CONTENT = b"nodes and edges" * 1000
SOURCE = downloads.Source("repo/commit", {"graph.bin": hashlib.sha256(CONTENT).hexdigest()})


@pytest.fixture
def host(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        server.body = CONTENT
        server.statuses = []
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("GATVIZ_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once_with_progress(host):
    bar = Mock()
    assert SOURCE.read(lambda _: bar) == SOURCE.read() == {"graph.bin": CONTENT}
    assert host.asked == ["/repo/commit/graph.bin"]
    assert bar.total == len(CONTENT)
    assert bar.update.call_count > 2


@pytest.mark.parametrize(
    ("body", "message"), [(CONTENT[::-1], "checksum"), (CONTENT[:99], "Could not download")]
)
def test_a_wrong_or_broken_download_is_never_kept(host, body, message):
    host.body = body
    with pytest.raises(GatvizError, match=message):
        SOURCE.read()
    assert not SOURCE.is_at_hand()


def test_the_data_folder_comes_first_but_only_with_the_right_checksum(host, write, monkeypatch):
    monkeypatch.setenv("GATVIZ_DATA", str(write("graph.bin", CONTENT).parent))
    assert (SOURCE.read()["graph.bin"], host.asked) == (CONTENT, [])
    write("graph.bin", b"tampered")
    assert (SOURCE.read()["graph.bin"], host.asked) == (CONTENT, ["/repo/commit/graph.bin"])


def test_without_a_network_the_message_says_what_to_put_where():
    with pytest.raises(GatvizError) as raised:
        gatviz.load_graph("cora")
    for part in ("ind.cora.graph", "kimiyoung/planetoid", str(downloads.cache_folder())):
        assert part in str(raised.value)


def test_a_busy_server_is_asked_twice_more(host, monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_SECONDS", (0, 0))
    host.statuses = [503, 503, 503]
    with pytest.raises(GatvizError, match="answered 503; try again later"):
        SOURCE.read()
    host.statuses = [429, 503]
    assert SOURCE.read()["graph.bin"] == CONTENT
    assert len(host.asked) == 6


def test_a_missing_file_is_asked_for_once(host):
    host.statuses = [404]
    with pytest.raises(GatvizError, match="answered 404"):
        SOURCE.read()
    assert len(host.asked) == 1


def test_the_cache_folder_may_be_under_home_and_must_be_writable(host, monkeypatch, write):
    home = write("file", "").parent
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GATVIZ_CACHE", "~/file/cache")
    with pytest.raises(GatvizError, match="can be written"):
        SOURCE.read()
    monkeypatch.setenv("GATVIZ_CACHE", "~/mine")
    SOURCE.read()
    assert (home / "mine" / "graph.bin").read_bytes() == CONTENT
