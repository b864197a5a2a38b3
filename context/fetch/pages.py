"""Turn a downloaded page into text worth searching."""

import re
from contextlib import suppress
from email.message import Message
from html import unescape

import html_to_markdown
import msgspec
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from ..index.files import decode
from ..tool import ToolError
from .download import Response

_TEXT_TYPE = re.compile(r"text/|.*(json|xml|yaml|toml|script|x-sh|sql|octet-stream)")
# The converter's own clean-up drops forms and headers, which hold the whole content of some pages.
_NOT_CONTENT = """nav [role=navigation] [role=search] [role=banner] [role=contentinfo] footer div.footer
svg button select noscript .headerlink .hash-link .navheader .navfooter .navbar .breadcrumbs
.mw-editsection"""
_SIGNATURE = re.compile(r'<dt class="sig\b[^<>]*>((?:[^<]++|<(?!/?dt\b))*+)</dt>')
_CODE = re.compile(r"<(pre|code)\b(?:[^<]++|<(?!/?\1\b))*+", re.I)
_ANCHOR = re.compile(r"</?a\b[^<>]*>", re.I)
_TITLE = re.compile(r"<title[^<>]*>([^<]{1,300})", re.I)
_LINK_TAG = re.compile(r"""<(a|img)\s((?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)>(?=(<code)?)""", re.I)
_TOOLTIP = re.compile(r"""(?<!\S)title=(?:"[^"]*"|'[^']*'|\S*)""", re.I)
_NO_TARGET = re.compile(r"""(?<!\S)href=["']?(?:#|javascript:)""", re.I)


def _decoded(body: bytes, content_type: str) -> str | None:
    # Where nothing is declared, w3lib's own guess takes some GBK for Japanese.
    is_declared = http_content_type_encoding(content_type) or html_body_declared_encoding(body)
    return html_to_unicode(content_type, body)[1] if is_declared else decode(body)


def _plainer_link(tag: re.Match[str]) -> str:
    """Drop what clutters a sentence: a tooltip, and the target of a reference to code or to this page."""
    attributes = _TOOLTIP.sub("", tag[2])
    if tag[1] in "aA" and (tag[3] or _NO_TARGET.search(attributes)):
        attributes = attributes.replace("href=", "data-href=")
    return f"<{tag[1]} {attributes}>"


def to_markdown(html: str, url: str) -> str:
    options = html_to_markdown.ConversionOptions(
        extract_metadata=False,
        compact_tables=True,
        base_url=url,
        inline_data_media="alt_text_only",
        exclude_selectors=_NOT_CONTENT.split(),
        preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),
    )
    # Sphinx marks each definition up as a term. As a heading, it names the passages below it.
    html = _LINK_TAG.sub(_plainer_link, _SIGNATURE.sub(r"<h6>\1</h6>", html))
    # Inside code, a link would come out as Markdown syntax in the middle of the program.
    html = _CODE.sub(lambda code: _ANCHOR.sub("", code[0]), html)
    try:
        converted = html_to_markdown.convert(html, options)
    except (html_to_markdown.ConversionError, ValueError, RuntimeError) as error:
        raise ToolError(f"the HTML could not be converted: {error}") from None
    if any("depth" in str(warning.kind).lower() for warning in converted.warnings):
        raise ToolError("the HTML is nested too deeply to convert")
    markdown = (converted.content or "").strip()
    title = _TITLE.search(html)
    if markdown and title and "\n# " not in f"\n{markdown}":
        markdown = f"# {' '.join(unescape(title[1]).split())}\n\n{markdown}"
    return f"{markdown}\n"


def page_text(response: Response) -> str:
    header = Message()
    header["Content-Type"] = response.headers.get("Content-Type", "application/octet-stream")
    kind = header.get_content_type()
    text = _decoded(response.body, header["Content-Type"]) if _TEXT_TYPE.match(kind) else None
    if text is None or text.startswith("%PDF-") or "\0" in text[:8192]:
        raise ToolError(f"the page is {kind[:60]}, not text; download and convert it, then use ctx_index")
    if "html" in kind or (kind.endswith("octet-stream") and re.match(r"\s*<(!doctype )?html", text, re.I)):
        text = to_markdown(text, response.url)
    elif kind.endswith("json"):
        # One value a line gives hits a line range. Numbers and key order stay as they were.
        with suppress(ValueError, RecursionError):
            text = msgspec.json.format(text, indent=1) if text.count("\n") < 2 else text
    if not text.strip():
        raise ToolError("the page has no text; it may need JavaScript, which is not run")
    return text
