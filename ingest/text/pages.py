"""Parsing of a payload into a page: its kind, text and lemmas. Parsers are imported on first use."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin

from django.utils.translation import gettext as _
from stringzilla import contains

from ingest.exceptions import Refusal
from ingest.text.content import Content
from ingest.text.extracted_text import MAX_HIGHLIGHTS, MAX_HTML, MAX_LINKS, MAX_TEXT, MAX_TITLE, ExtractedText
from ingest.text.file_types import PDF, SNIFF_SIZE, ZIP, is_binary, sniff
from ingest.text.words import clean

MAX_BODY = 64 * 1024 * 1024
"""The most of a payload that is read. A PDF or office file that is cut here cannot be parsed."""
BYTES_READ = {"html": MAX_HTML, "text": 4 * MAX_TEXT}
"""Lower limits for some kinds."""
LONGEST_LINE_AS_TITLE = 150

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
OFFICE_TYPES = frozenset(
    {
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        "application/vnd.oasis.opendocument.text",
    }
)
VAGUE_TYPE = re.compile(r"|[^/]*|.*(octet-stream|download|unknown|binary)")
_INLINE_DATA = re.compile(rb"(?<=;base64,)[A-Za-z0-9+/=%\r\n]{1000,}")
_NOT_PROSE = re.compile(r"/robots\.txt$|\.(js|css|json|map)$")
_FILE_NAME = re.compile(
    r"^Microsoft (Word|PowerPoint) - |\.(docx?|odt|rtf|pdf|indd|qxd|dvi)$|^untitled\W*\d*$", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class ParsedPage:
    url: str
    kind: str
    content_type: str
    content: Content
    html: str = ""
    tree: Any = None
    """Resiliparse's `HTMLTree`, for a web page."""
    properties: dict[str, str] = field(default_factory=dict)
    """A PDF's or office file's metadata, where present: title, creator, description, subject, keywords, language,
    pages, and the ISO dates created and modified."""


@dataclass(frozen=True, slots=True)
class ExtractedPage:
    """A page whose text has yet to be analysed."""

    url: str
    kind: str
    content_type: str
    text: ExtractedText
    html: str
    tree: Any

    def analysed(self, language: str) -> ParsedPage:
        return self.with_content(content_of(self.text, url=self.url, language=language))

    def with_content(self, content: Content) -> ParsedPage:
        properties = {name: tidy for name, value in self.text.properties.items() if (tidy := _one_line(value))}
        return ParsedPage(self.url, self.kind, self.content_type, content, self.html, self.tree, properties)


def kind_of(content_type: str, url: str, head: bytes) -> str | None:
    """Return a `Document.Kind` value, or None if there is no text to index. The first bytes outweigh the label."""
    media_type = content_type.partition(";")[0].strip().lower()
    path = url.partition("#")[0].partition("?")[0].lower()
    head, sniffed = head[:SNIFF_SIZE], sniff(head)
    if sniffed == PDF or (media_type.endswith("pdf") and b"%PDF-" in head):
        return "pdf"
    if sniffed == ZIP:
        named = media_type in OFFICE_TYPES or media_type == "application/msword" or path.endswith((".docx", ".odt"))
        return "office" if named or b"opendocument.textPK" in head or b"word/" in head else None
    if is_binary(sniffed):
        return None
    if media_type in HTML_TYPES:
        return "html"
    vague = VAGUE_TYPE.fullmatch(media_type)
    if (vague or media_type in OFFICE_TYPES or media_type.endswith("pdf")) and sniffed == "text/html":
        return "html"
    if vague and path.endswith((".html", ".htm")):
        return "html"
    if (media_type == "text/plain" or (vague and path.endswith(".txt"))) and not _NOT_PROSE.search(path):
        return "text"
    return None


def within_limit(kind: str, body: bytes) -> bytes:
    """Return as much of a body as is read, and one byte more if it goes on. Inline pictures use up no limit."""
    limit = BYTES_READ.get(kind, MAX_BODY)
    if kind == "html" and len(body) > limit:
        lean = _INLINE_DATA.sub(b"", body)
        body = lean.ljust(limit + 1) if len(body) >= MAX_BODY else lean  # Padded, since the rest was never read.
    return body[: limit + 1]


def read_page(body: bytes, *, url: str, content_type: str, language: str, content: Content | None = None) -> ParsedPage:
    """Read a payload that is free of transfer and content encoding. `language` is for text too short to tell.

    Given the `content` that was stored for this payload, it is not analysed again.
    """
    page = extract_page(body, url=url, content_type=content_type, with_text=content is None)
    return page.with_content(content) if content else page.analysed(language)


def extract_page(body: bytes, *, url: str, content_type: str, with_text: bool = True) -> ExtractedPage:
    """Do the first half of `read_page`: parse the payload, and take its text."""
    kind = kind_of(content_type, url, body)
    html, tree, body = "", None, within_limit(kind or "", body)
    if kind == "html":
        from ingest.text.charsets import decode
        from ingest.text.html import parse, read_html
        from ingest.text.shadow_dom import flatten

        html = decode(body[: BYTES_READ[kind]])
        tree = parse(html)
        if contains(html, "shadowrootmode"):
            flatten(tree)
        text = read_html(html, tree) if with_text else ExtractedText("")
    elif kind:
        text = _read_file(kind, body)
    else:
        raise Refusal(_("Text can be read only from HTML, plain text, PDF, DOCX and ODT."))
    if len(body) > BYTES_READ.get(kind, MAX_BODY):
        text = replace(text, cut=True)
    return ExtractedPage(url, kind, content_type, text, html, tree)


def content_of(extracted: ExtractedText, *, url: str, language: str) -> Content:
    """Analyse text in its detected language, or else in `language`."""
    from ingest.text.analysis import analyse_all, analyser_name
    from ingest.text.languages import detect

    title, main, rest = _one_line(extracted.title), extracted.main[:MAX_TEXT], extracted.rest[:MAX_TEXT]
    language = detect(f"{title}\n{main}", "") or detect(f"{title}\n{main}\n{rest}", language)
    base = url
    with suppress(ValueError):
        base = urljoin(url, extracted.base.strip())
    title_words, main_words, rest_words = analyse_all([title, main, rest], language)
    return Content(
        analyser=analyser_name(),
        language=language,
        title=title_words,
        main=main_words,
        rest=rest_words,
        headings=_highlights(extracted.headings, main_words.text),
        bold=_highlights(extracted.bold, main_words.text),
        base=base.encode(errors="replace").decode(),
        hrefs=tuple([href for href in dict.fromkeys(extracted.hrefs) if href and href[0] != "#"][:MAX_LINKS]),
        cut=extracted.cut or max(len(extracted.main), len(extracted.rest)) > MAX_TEXT,
    )


def _read_file(kind: str, body: bytes) -> ExtractedText:
    if kind == "text":
        from ingest.text.charsets import decode

        extracted = ExtractedText(main=decode(body[: BYTES_READ[kind]]))
    elif len(body) >= MAX_BODY:
        raise Refusal(_("Text is not read from a file of %(limit)d MiB or more.") % {"limit": MAX_BODY // 2**20})
    elif kind == "pdf":
        from ingest.text.pdf import read_pdf

        extracted = read_pdf(body)
    else:
        from ingest.text.office import read_office

        extracted = read_office(body)
    lines = list(filter(None, map(str.strip, extracted.main.splitlines())))
    title = extracted.title.strip()
    # Programs put the file's name where its title belongs.
    if not title or _FILE_NAME.search(title):
        title = next((line for line in lines[:5] if 3 < len(line) <= LONGEST_LINE_AS_TITLE), title)
        extracted.properties.pop("title", None)
    return replace(extracted, title=title, main="\n".join(lines), rest=extracted.rest.strip())


def _highlights(phrases: list[str], main: str) -> tuple[str, ...]:
    """Return the phrases that occur in the main text: a menu's headings say nothing of the page."""
    lines = dict.fromkeys(map(_one_line, phrases[: 5 * MAX_HIGHLIGHTS]))
    return tuple([line for line in lines if line and contains(main, line)][:MAX_HIGHLIGHTS])


def _one_line(text: str) -> str:
    return " ".join(clean(text.strip()[:MAX_TITLE]).split())
