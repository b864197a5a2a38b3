"""Download one URL within the limits, checking every address on the way."""

import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.util import Url

from ..tool import ToolError
from .addresses import check_addresses, checked_url
from .limits import MAX_PAGE_BYTES, MAX_REDIRECTS, TIMEOUT_S

_HEADERS = {
    "User-Agent": "context-mode (hookrig)",
    "Accept": "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
TIMED_OUT = f"timed out after {TIMEOUT_S} s"


class Response(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes


def _left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _resolve(host: str) -> list[str]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def _proxy(url: Url, addresses: list[str]) -> str | None:
    proxy = getproxies().get(url.scheme or "")
    if not proxy or any(ip_address(each).is_loopback for each in addresses) or proxy_bypass(url.netloc or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _request(
    pool: urllib3.PoolManager, url: str, headers: dict[str, str], timeout: urllib3.Timeout
) -> urllib3.BaseHTTPResponse:
    return pool.request(
        "GET", url, headers=headers, timeout=timeout, retries=False, redirect=False, preload_content=False
    )


def _direct(
    url: Url, addresses: list[str], headers: dict[str, str], deadline: float
) -> urllib3.BaseHTTPResponse:
    """Connect to the very addresses that were checked. A second look-up could give others."""
    host = (url.host or "").strip("[]")
    pool = urllib3.PoolManager(server_hostname=host) if url.scheme == "https" else urllib3.PoolManager()
    headers = {**headers, "Host": url.netloc or ""}

    def attempt(address: str, patience: float) -> urllib3.BaseHTTPResponse:
        pinned = url._replace(host=f"[{address}]" if ":" in address else address)
        return _request(pool, pinned.url, headers, urllib3.Timeout(connect=patience, read=_left(deadline)))

    for address in addresses[:-1]:
        with suppress(urllib3.exceptions.ConnectTimeoutError):
            return attempt(address, min(4, _left(deadline)))
    return attempt(addresses[-1], _left(deadline))


def _open(
    url: Url, addresses: list[str], headers: dict[str, str], deadline: float
) -> urllib3.BaseHTTPResponse:
    if proxy := _proxy(url, addresses):
        login = urllib3.make_headers(
            proxy_basic_auth=unquote(urllib3.util.parse_url(proxy).auth or "") or None
        )
        pool = urllib3.ProxyManager(proxy, proxy_headers=login)
        return _request(pool, url.url, headers, urllib3.Timeout(_left(deadline)))
    if not addresses:
        raise ToolError(f"the host {url.host} was not found; check its spelling and the network")
    return _direct(url, addresses, headers, deadline)


def _body(response: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    too_large = ToolError(f"the page is over {MAX_PAGE_BYTES >> 20} MiB; download it, then use ctx_index")
    if (response.length_remaining or 0) > MAX_PAGE_BYTES:
        raise too_large
    body = bytearray()
    # read1 returns what has arrived, so a server that drips cannot hold this past the deadline.
    while part := response.read1(1 << 18, decode_content=True):
        body += part
        _left(deadline)
        if len(body) > MAX_PAGE_BYTES:
            raise too_large
    return bytes(body)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except urllib3.exceptions.NewConnectionError as error:
        raise ToolError(f"could not connect: {error.__cause__ or error}") from None
    except (TimeoutError, urllib3.exceptions.TimeoutError):
        raise ToolError(TIMED_OUT) from None
    except urllib3.exceptions.SSLError as error:
        raise ToolError(f"TLS failed: {error}") from None
    except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
        raise ToolError(f"the transfer failed: {error.args[0] if error.args else error}") from None


def download(url: Url, conditions: dict[str, str], deadline: float) -> Response:
    """The page, or an empty 304 if it meets `conditions`. Any other outcome is a ToolError."""
    after_public = False
    with _plain_errors():
        for _ in range(MAX_REDIRECTS + 1):
            addresses = _resolve((url.host or "").strip("[]"))
            # A name that only a proxy can resolve is taken to be public.
            after_public = check_addresses(addresses, after_public=after_public) or not addresses
            with closing(_open(url, addresses, _HEADERS | conditions, deadline)) as response:
                if location := response.get_redirect_location():
                    url = checked_url(urljoin(url.url, location.encode("latin-1").decode(errors="replace")))
                elif response.status // 100 == 2 or (response.status == 304 and conditions):
                    return Response(url.url, response.status, response.headers, _body(response, deadline))
                else:
                    raise ToolError(f"the server answered HTTP {response.status}")
    raise ToolError(f"more than {MAX_REDIRECTS} redirects")
