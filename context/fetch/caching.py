"""When a stored page may stand in for a download."""

import re
import time
from collections.abc import Mapping

import msgspec

from ..index.store import Source


class Validity(msgspec.Struct, omit_defaults=True):
    """What a server said about reusing its page. It is stored as the source's stamp."""

    max_age: int | None = None
    etag: str = ""
    modified: str = ""


def stamp(headers: Mapping[str, str]) -> str:
    control = headers.get("Cache-Control", "").lower()
    if "no-store" in control:
        validity = Validity(max_age=0)
    else:
        age = re.search(r"max-age=\"?(\d{1,10})", control)
        max_age = 0 if "no-cache" in control else int(age[1]) if age else None
        validity = Validity(max_age, headers.get("ETag", ""), headers.get("Last-Modified", ""))
    return msgspec.json.encode(validity).decode()


def is_fresh(page: Source, ttl_ms: int) -> bool:
    max_age = msgspec.json.decode(page.stamp, type=Validity).max_age
    age = time.time() - page.time
    return 0 <= age * 1000 < ttl_ms and (max_age is None or age < max_age)


def conditions(page: Source) -> dict[str, str]:
    """The request headers that let the server answer "not modified"."""
    validity = msgspec.json.decode(page.stamp, type=Validity)
    headers = {"If-None-Match": validity.etag, "If-Modified-Since": validity.modified}
    return {name: value for name, value in headers.items() if value}
