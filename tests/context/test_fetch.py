import gzip
import shutil
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from indexed_project import NO_MATCH, project_fixture  # noqa: F401

from hookrig.context.arguments import Request
from hookrig.context.fetch import download, fetching
from hookrig.context.fetch.limits import MAX_PAGE_BYTES, MAX_REDIRECTS
from hookrig.context.tool import Cancelled, ToolError

PAGE = """<html><head><title>Zoo</title><script>track()</script></head><body>
<nav><a href="/">Menu</a></nav><form><header><h1>Okapi care</h1></header>
<p>See <a href="../food.html" title="Tooltip">the diet</a> and <a href="#top">the top</a>.</p>
<h2>Feeding<a class="headerlink" href="#feeding">¶</a></h2>
<pre><code class="language-py">for leaf in <a href="tree.html">tree</a>[0](x):

    eat(leaf) &lt; 3</code></pre>
<table><tr><th>Day</th><th>Meal</th></tr><tr><td>Monday</td><td>figs</td></tr></table>
</form><footer>Imprint</footer></body></html>"""

MARKDOWN = """# Okapi care

See [the diet]({site}/food.html) and the top.

## Feeding

```py
for leaf in tree[0](x):

    eat(leaf) < 3
```

| Day | Meal |
| --- | --- |
| Monday | figs |
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for part in [body] if isinstance(body, bytes) else body:
                self.wfile.write(part)

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests, self.closing = {}, [], threading.Event()

    def add(self, path, body, status=200, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = status, headers, body.encode() if isinstance(body, str) else body
        return self.url + path

    def drip(self):
        while not self.closing.wait(0.02):
            yield b"x"


@contextmanager
def serving(tls=None):
    with Site() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def site():
    with serving() as server:
        yield server


def test_html_becomes_markdown_without_its_furniture(project, site):
    reply = project.fetch(site.add("/animals/okapi.html", PAGE), source="zoo")
    assert "Okapi care; Feeding" in reply and "figs" not in reply
    assert project.read("zoo") == MARKDOWN.format(site=site.url)
    assert "| Monday | figs |" in project.search("meal on monday")


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        ("数据库连接 镕", "gbk", "; charset=gb2312", ""),
        ("数据库连接", "gbk", "", '<meta charset="GBK">'),
        ("数据库连接", "gbk", "", ""),
        ("Perché la città è così bella?", "cp1252", "", ""),
        ("città", "utf-8", "", '<!-- <meta charset="gbk"> --><meta charset="utf-8">'),
        ("città", "utf-8", "; charset=unicode_escape", ""),
        ("città “così” 5 €", "cp1252", "; charset=ISO-8859-1", '<meta charset="utf-8">'),
        (
            "荷物の預け方",
            "cp932",
            "",
            '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">',
        ),
        ("città", "utf-16", "; charset=utf-8", ""),
        ("città", "utf-8", "; charset=nonsense", ""),
        ("città", "utf-8", "; charset=base64", ""),
    ],
)
def test_a_page_is_read_in_its_charset(project, site, text, encoding, header, meta):
    url = site.add("/", f"{meta}<p>{text}</p>".encode(encoding), Content_Type=f"text/html{header}")
    project.fetch(url)
    assert project.read(url) == f"{text}\n"


def test_plain_text_is_kept_and_json_gets_lines(project, site):
    project.fetch(site.add("/a", "a <b> c\n", Content_Type="text/plain"), source="text")
    project.fetch(site.add("/b", '{"a":[1.10],"é":2}', Content_Type="application/json"), source="json")
    assert project.read("text") == "a <b> c\n"
    assert project.read("json") == '{\n "a": [\n  1.10\n ],\n "é": 2\n}'


def test_a_page_is_cached_then_revalidated_then_forced(project, site):
    url = site.add("/", "<p>okapi</p>", ETag='"1"')
    assert project.fetch(url).startswith("Indexed")
    assert project.fetch(f"{url}#part").startswith("Cached")
    assert len(site.requests) == 1
    assert project.fetch(url, ttl=0).startswith("Unchanged")
    site.add("/", "<p>tapir</p>", ETag='"1"')
    project.fetch(url, force=True)
    assert (project.search("okapi"), project.labels("tapir")) == (NO_MATCH, [url])


@pytest.mark.parametrize("control", ["no-store", "no-cache", "max-age=0"])
def test_a_server_can_forbid_reuse(project, site, control):
    url = site.add("/", "<p>okapi</p>", Cache_Control=control, ETag='"1"')
    project.fetch(url)
    project.fetch(url)
    assert site.requests[1][1]["If-None-Match"] == (None if control == "no-store" else '"1"')


def test_pages_under_one_label_do_not_replace_each_other_or_a_text(project, site):
    project.index(content="A lemur lives here.", source="docs")
    urls = [site.add(f"/{name}", f"<p>A {name} lives here.</p>") for name in ("okapi", "tapir")]
    reply = project.fetch(
        requests=[Request(url, "docs") for url in [*urls, f"{site.url}/gone"]], concurrency=3
    )
    assert "/gone: the server answered HTTP 404" in reply
    assert len(project.labels("lives", source="docs")) == 3


def test_redirects_are_followed_up_to_the_limit(project, site):
    site.add("/new/0", '<p><a href="next">okapi</a></p>')
    for hop in range(1, MAX_REDIRECTS + 2):
        site.add(f"/{hop}", b"", 302, Location=f"/{hop - 1}" if hop > 1 else "/new/0")
    project.fetch(f"{site.url}/{MAX_REDIRECTS}", source="page")
    assert project.read("page") == f"[okapi]({site.url}/new/next)\n"
    with pytest.raises(ToolError, match=f"more than {MAX_REDIRECTS} redirects"):
        project.fetch(f"{site.url}/{MAX_REDIRECTS + 1}")


def test_every_hop_is_checked_before_it_is_requested(project, site, monkeypatch):
    for location in site.url.replace("http", "ftp"), site.url.replace("//", "//me:pw@"):
        with pytest.raises(ToolError, match="the URL"):
            project.fetch(site.add("/", b"", 302, Location=location))
    # The first hop is made to count as public. Both hops are this test's own server.
    check = download.check_addresses
    monkeypatch.setattr(download, "check_addresses", lambda *given, **named: check(*given, **named) or True)
    with pytest.raises(ToolError, match="redirected to the private"):
        project.fetch(site.add("/", b"", 302, Location="/inner"))
    assert {path for path, _ in site.requests} == {"/"}


@pytest.mark.parametrize(
    ("body", "headers", "message"),
    [
        (b"%PDF-1.4 okapi", {"Content_Type": "application/pdf"}, "application/pdf, not text"),
        (b"%PDF-1.4 okapi", {}, "not text"),
        (b"\0\1\2\3" * 99, {"Content_Type": "application/octet-stream"}, "not text"),
        (b"<script>app()</script>", {}, "no text"),
        (b"<div>" * 5000 + b"okapi", {}, "nested too deeply"),
        (b"okapi", {"Content_Length": str(MAX_PAGE_BYTES + 1)}, "over 16 MiB"),
        (gzip.compress(bytes(MAX_PAGE_BYTES + 1), 1), {"Content_Encoding": "gzip"}, "over 16 MiB"),
        (b"okapi", {"Content_Length": "900"}, "transfer failed"),
        (b"okapi", {"Content_Encoding": "gzip"}, "transfer failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_page_is_refused_and_the_stored_one_stays(project, site, body, headers, message):
    url = site.add("/", gzip.compress(b"<p>tapir</p>"), Content_Encoding="gzip")
    project.fetch(url)
    site.add("/", body, **headers)
    with pytest.raises(ToolError, match=message):
        project.fetch(url, force=True)
    assert project.read(url) == "tapir\n"


def test_a_dripping_server_times_out(project, site, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_S", 0.3)
    with pytest.raises(ToolError, match="timed out"):
        project.fetch(site.add("/", site.drip()))


def test_a_fetch_can_be_cancelled(project, site):
    def cancel_once_started():
        project.call.cancelled.set()
        yield from site.drip()

    with pytest.raises(Cancelled):
        project.fetch(site.add("/", cancel_once_started()))


def test_a_proxy_is_used_for_names_that_only_it_can_resolve(project, site, monkeypatch):
    monkeypatch.setattr(download, "_resolve", lambda host: [])
    monkeypatch.setattr(download, "getproxies", lambda: {"http": site.url})
    site.add("http://docs.test/a", "<p>okapi</p>")
    project.fetch("http://docs.test/a")
    assert project.labels("okapi") == ["http://docs.test/a"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_is_verified_against_the_name_that_was_asked_for(project, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setattr(download, "_resolve", lambda host: ["127.0.0.1"])
    with serving(context) as site:
        site.add("/", "<p>okapi</p>", Content_Length="12")
        url = f"https://localhost:{site.server_port}/"
        with pytest.raises(ToolError, match="TLS failed"):
            project.fetch(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        project.fetch(url)
        with pytest.raises(ToolError, match="TLS failed"):
            project.fetch(url.replace("localhost", "127.0.0.1"))
    assert project.read(url) == "okapi\n"
    assert [headers["Host"] for _, headers in site.requests] == [f"localhost:{site.server_port}"]


def test_a_call_needs_a_url(project):
    with pytest.raises(ToolError, match="`url`"):
        project.fetch()
