"""One call of each tool, for every client to make."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"<h1>Tapir</h1><p>The tapir swims at dusk.</p>")

    def log_message(self, *_):
        pass


@pytest.fixture
def page():
    with HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def tour(project, page):
    """Each tool, its arguments, and something in its reply that is not in the arguments."""
    (project / "zoo.txt").write_text("The okapi lives in the Ituri forest.\n", encoding="utf-8")
    commands = [{"label": "zoo", "command": "cat zoo.txt"}]
    return [
        ("ctx_execute", {"language": "python", "code": "print(open('zoo.txt').read())"}, "Ituri"),
        (
            "ctx_execute_file",
            {"path": "zoo.txt", "language": "python", "code": "print(FILE_CONTENT.upper())"},
            "ITURI",
        ),
        ("ctx_batch_execute", {"commands": commands, "queries": ["okapi"]}, "Ituri"),
        ("ctx_index", {"path": "."}, "1"),
        ("ctx_fetch_and_index", {"url": page, "source": "tapirs"}, "Tapir"),
        ("ctx_search", {"queries": ["when does the tapir swim"]}, "at dusk"),
        ("ctx_read", {"source": "zoo.txt"}, "1: The okapi"),
        ("ctx_stats", {}, "2 sources"),
        ("ctx_doctor", {}, "FTS5"),
        ("ctx_purge", {"confirm": True, "scope": "project"}, "Purged"),
    ]
