import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture
def raw(tmp_path, monkeypatch):
    """An empty data folder, beside an empty cache."""
    monkeypatch.setenv("FAD_BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("FAD_BENCH_CACHE", str(tmp_path / "cache"))
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (body := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2])
        self.server.halfway()
        if not self.server.drops_connection:
            self.wfile.write(body[len(body) // 2 :])
        return None

    def log_message(self, *_):
        pass


class Server(HTTPServer):
    drops_connection = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Files)
        self.files, self.requests, self.halfway = {}, [], lambda: None

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def offer(self, name, body):
        self.files[f"/{name}"] = body
        return self.url(name)


@pytest.fixture
def server(monkeypatch):
    """A publisher on the loopback address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as started:
        threading.Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        yield started
        started.shutdown()
