"""Inputs for the benchmarks: real documentation, a site that serves it, and a seeded log."""

import contextlib
import http.server
import random
import threading
from pathlib import Path

MB = 1_000_000
LOG_FAULT = "FATAL ledger replica 7 refused the handshake: certificate expired"


def python_docs():
    for folder in sorted(Path("/usr/share/doc").glob("python3.*/html")):
        if (folder / "_sources").is_dir():
            return folder
    raise FileNotFoundError("This benchmark reads the Python manual. Install it: apt-get install python3-doc")


def documentation(size=None):
    """The manual's sources as one text: all 11 MB, or the first `size` characters."""
    pages = sorted((python_docs() / "_sources").rglob("*.txt"))
    return "\n\n".join(page.read_text(encoding="utf-8") for page in pages)[:size]


def service_log(lines):
    """About 90 bytes a line, with one fault that neither the head nor the tail shows."""
    pick = random.Random(lines)
    routes = ["orders", "carts", "invoices", "users", "search", "stock"]
    log = [
        f"2026-06-01T09:{n // 60 % 60:02}:{n % 60:02}Z INFO worker-{pick.randrange(8)} GET "
        f"/api/{pick.choice(routes)}/{pick.randrange(10**6)} 200 {pick.randrange(900)}ms "
        f"trace={pick.getrandbits(64):016x}\n"
        for n in range(lines)
    ]
    log[lines * 2 // 5] = f"2026-06-01T09:30:00Z {LOG_FAULT}\n"
    return "".join(log)


class ManualPages(http.server.BaseHTTPRequestHandler):
    """`PAGE?WORD` has WORD under its title, so that each fetch is of a page that no cache has seen."""

    def do_GET(self):
        page, _, word = self.path.lstrip("/").partition("?")
        html = (python_docs() / page).read_bytes().replace(b"</h1>", f"</h1><p>{word}</p>".encode(), 1)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(html)))
        self.end_headers()
        self.wfile.write(html)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def documentation_site():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), ManualPages) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()
