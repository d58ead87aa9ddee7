"""The parts of a fetched page that a survey needs: its links, embedded resources and text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

from lxml import etree

from ingest.exceptions import Refusal
from ingest.text.charsets import decode
from ingest.text.pages import kind_of
from ingest.warc.urls import typed_url

MAX_PARSED_BYTES = 2_000_000
MAX_LINKS = 2_000
MAX_LINK_LENGTH = 2_000
SECONDS_OF_A_REDIRECT = 10
"""A page that refreshes later than this is meant to be read."""
REFRESH = re.compile(r"\s*([0-9]{1,6})[0-9.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
IN_STYLE = re.compile(r"""(?:url\(\s{0,9}['"]?|@import\s{1,9}['"])([^'"()\s]{1,2000})""", re.IGNORECASE)
LINKS = "//a/@href | //area/@href | //frame/@src | //iframe/@src"
EMBEDS = "//link[contains(translate(@rel, 'STYLEH', 'styleh'), 'stylesheet')]/@href | //img/@src | //script/@src"
INVISIBLE_TAGS = ("head", "title", "script", "style", "noscript", "template")


@dataclass(frozen=True, slots=True)
class PageOutline:
    title: str = ""
    text: str = ""
    links: list[str] = field(default_factory=list)
    embeds: list[str] = field(default_factory=list)
    refresh: str = ""
    """The target of an immediate meta refresh."""
    is_blank: bool = False


def outline_of(body: bytes, url: str, content_type: str) -> PageOutline:
    is_style = content_type.lower().startswith("text/css")
    kind = kind_of(content_type, url, body)
    if not (is_style or kind in ("html", "text")):
        return PageOutline(is_blank=not body)
    text = decode(body[:MAX_PARSED_BYTES]).replace("\0", "")
    if is_style:
        return PageOutline(embeds=_resolved(IN_STYLE.findall(text), url))
    # libxml2 stops at a fixed depth, so no page can keep it busy, and it lets other threads run meanwhile.
    root = (
        etree.fromstring(text.encode(errors="replace"), etree.HTMLParser(encoding="utf-8")) if kind == "html" else None
    )
    if root is None:
        return PageOutline(text=text if kind == "text" else "", is_blank=kind == "html" or not text.strip())
    base = next(iter(_resolved(root.xpath("//base/@href"), url)), url)
    links = _resolved(root.xpath(LINKS), base)
    embeds = _resolved(
        [*root.xpath(EMBEDS), *IN_STYLE.findall(" ".join(root.xpath("//style/text() | //@style")))], base
    )
    delayed = map(REFRESH.match, root.xpath("//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']/@content"))
    onward = _resolved((found[2] for found in delayed if found and int(found[1]) <= SECONDS_OF_A_REDIRECT), base)
    title, shows_more = (
        root.xpath("string(//title)"),
        root.xpath("boolean(//script | //img | //video | //svg | //object)"),
    )
    etree.strip_elements(root, *INVISIBLE_TAGS, etree.Comment, with_tail=False)
    words = " ".join(" ".join(root.itertext()).split())
    return PageOutline(
        " ".join(title.split()), words, links, embeds, next(iter(onward), ""), not (words or links or shows_more)
    )


def _resolved(hrefs: Iterable[str], base: str) -> list[str]:
    found = []
    for href in list(dict.fromkeys(href.strip().partition("#")[0] for href in hrefs))[:MAX_LINKS]:
        with suppress(ValueError, Refusal):
            if 0 < len(href) <= MAX_LINK_LENGTH:
                found.append(typed_url(urljoin(base, href)))
    return list(dict.fromkeys(found))
