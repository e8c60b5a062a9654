"""A server's failures, played by a stand-in on loopback."""

import base64
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from spacy_fgner.errors import InputError
from spacy_fgner.knowledge.backend import Search
from spacy_fgner.knowledge.connection import LOGIN_VARIABLE
from spacy_fgner.knowledge.locations import open_index


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.logins.append(self.headers["Authorization"])
        status, body = self.server.answers[self.path.rpartition("/")[2]]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def direct(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.logins = f"http://127.0.0.1:{server.server_port}/names", []
        server.answers = {
            "_mapping": (200, {"names-1": {"mappings": {"_meta": {"fgner": 1}}}}),
            "_count": (200, {"count": 1}),
        }
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    "status, body, message",
    [
        (200, {"responses": [{"error": {"reason": "queue is full"}}]}, "queue is full"),
        (200, {"responses": [{"timed_out": True}]}, "only part"),
        (200, {"responses": [{"_shards": {"failed": 1}}]}, "only part"),
        (401, {}, LOGIN_VARIABLE),
        (502, "Bad gateway", "not that of a search server"),
    ],
)
def test_a_failed_search_is_never_an_empty_result(server, status, body, message):
    server.answers["_msearch"] = status, body
    with pytest.raises(InputError, match=message):
        open_index(server.url).search([Search("orm", [], 1)])


def test_a_dead_and_a_silent_server():
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{own.getsockname()[1]}/names"
        with pytest.raises(InputError, match="cannot reach|no answer"):
            open_index(url, timeout=1)
        own.listen()
        with pytest.raises(InputError, match="no answer in 0.05 seconds"):
            open_index(url, timeout=0.05)


def test_credentials_go_only_to_the_server_they_are_for(server, monkeypatch):
    port = server.server_port
    for login, header in {
        f"http://ada:p%40ss@127.0.0.1:{port}": f"Basic {base64.b64encode(b'ada:p@ss').decode()}",
        f"http://:key@127.0.0.1:{port}": "ApiKey key",
        f"https://ada:pass@127.0.0.1:{port}": None,
        "http://ada:pass@127.0.0.1": None,
    }.items():
        monkeypatch.setenv(LOGIN_VARIABLE, login)
        open_index(server.url)
        assert server.logins[-1] == header


def test_an_address_with_credentials_or_a_pattern_is_refused(server):
    for url in (
        server.url.replace("//", "//ada:secret@"),
        f"{server.url}?key=secret",
        f"{server.url}*",
        server.url.removesuffix("/names"),
    ):
        with pytest.raises(InputError) as error:
            open_index(url)
        assert "secret" not in str(error.value)
    assert not server.logins
