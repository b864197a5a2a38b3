"""Which URLs and addresses a fetch may reach. Nothing here touches the network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from ...hooks.context.secrets import mask_secrets
from ..tool import ToolError

MAX_URL_CHARS = 8192
# Cloud metadata services that lie outside the link-local ranges: AWS over IPv6, Alibaba and Azure.
_METADATA = frozenset(map(ip_address, ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")))
_NAT64 = ip_network("64:ff9b::/96")


def checked_url(text: str) -> Url:
    """The URL in normal form, less its fragment. No refusal repeats it, since it may hold a password."""
    try:
        url = parse_url(text.strip()) if len(text) <= MAX_URL_CHARS else None
    except (LocationParseError, UnicodeError):
        url = None
    if url is not None and url.scheme not in ("http", "https"):
        raise ToolError("the URL must start with http:// or https://; for a local file, use ctx_index")
    if url is None or not url.host:
        raise ToolError(f"that is not a valid URL of at most {MAX_URL_CHARS:,} characters")
    if url.auth is not None:
        raise ToolError("the URL carries credentials; download the page another way, then use ctx_index")
    return url._replace(fragment=None)


def checked_start(text: str) -> Url:
    """The URL that was asked for is stored, so its query may not hold a secret either."""
    url = checked_url(text)
    query = f"?{url.query or ''}"
    if mask_secrets(query) != query:
        raise ToolError(
            "the URL's query carries a credential; download the page another way, then use ctx_index"
        )
    return url


def _unwrapped(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 address can be another spelling of an IPv4 one."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        return address.ipv4_mapped or address.sixtofour or translated or address
    return address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    """`is_global` alone passes site-local addresses, and reserved ones that a gateway translates."""
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_reserved or is_site_local)


def check_addresses(addresses: Iterable[str], *, after_public: bool) -> bool:
    """Refuse a host that has any address out of bounds. Returns whether it has a public one."""
    is_public = False
    for address in map(_unwrapped, addresses):
        if address.is_link_local or address in _METADATA:
            raise ToolError(f"{address} is a link-local or cloud metadata address, which is never fetched")
        if address.is_multicast or address.is_unspecified:
            raise ToolError(f"{address} is not the address of one host; for this machine, use localhost")
        if after_public and not _is_public(address):
            raise ToolError(f"a public site redirected to the private address {address}, which is refused")
        is_public |= _is_public(address)
    return is_public
