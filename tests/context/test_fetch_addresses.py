"""The guards are pure functions, and are tested as such: nothing here opens a connection."""

import pytest

from hookrig.context.fetch.addresses import check_addresses, checked_start, checked_url
from hookrig.context.tool import ToolError

PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/hosts",
        "ftp://docs.test/a",
        "data:text/plain,a",
        "docs.test/a",
        "",
        "http://",
        "http://[::1",
    ],
)
def test_only_web_urls_pass(url):
    with pytest.raises(ToolError, match="URL"):
        checked_url(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2x9@docs.test/",
        "https://hunter2x9@docs.test/",
        "https://docs.test/?access_token=hunter2x9abcdef123456",
    ],
)
def test_credentials_are_refused_without_being_repeated(url):
    with pytest.raises(ToolError, match="credential") as refusal:
        checked_start(url)
    assert "hunter2" not in str(refusal.value)


def test_a_url_is_put_in_normal_form():
    assert (
        checked_start(" HTTP://Docs.Test/a/../é b?key=name#part ").url
        == "http://docs.test/%C3%A9%20b?key=name"
    )


@pytest.mark.parametrize(
    "address",
    [
        "169.254.0.7",
        "fe80::1",
        "fe80::1%eth0",
        "::ffff:169.254.0.7",
        "64:ff9b::a9fe:7",
        "2002:a9fe:7::",
        "fd00:ec2::254",
    ],
)
def test_link_local_is_refused_in_every_spelling_and_among_other_addresses(address):
    with pytest.raises(ToolError, match="link-local"):
        check_addresses([PUBLIC, address], after_public=False)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "::1", "10.0.0.1", "100.64.0.1", "fc00::1", "::ffff:192.168.0.1"),
        *("fec0::1", "::10.0.0.1", "64:ff9b:1::a00:1"),
    ],
)
def test_a_private_address_may_be_asked_for_but_not_reached_from_a_public_one(address):
    assert check_addresses([address], after_public=False) is False
    with pytest.raises(ToolError, match="redirected to the private"):
        check_addresses([PUBLIC, address], after_public=True)


def test_a_public_address_marks_the_redirects_after_it():
    assert check_addresses([PUBLIC], after_public=False) is True
    assert check_addresses([PUBLIC], after_public=True) is True
