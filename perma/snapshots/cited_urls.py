"""The web addresses in a paper or a pasted list, in their order."""

import csv
import re
from contextlib import suppress

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.file_types import PDF, ZIP, is_binary, sniff
from ingest.text.tables import HEADER_WITHIN, sniff_separator
from ingest.warc.urls import address_of, typed_url

MAX_PAPER = 50 * 1024 * 1024
ADDRESS = re.compile(
    r"""(?:(?<![\w/])https?://|(?<![\w/@.-])www\.)[^\s<>"“”„«»‹›|{}\\\x00-\x1f\ufffd]+""", re.IGNORECASE
)
BARE_ADDRESS = re.compile(r"[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}(:\d+)?([/?#]\S*)?|\d+(\.\d+){3}(:\d+)?(/\S*)?")
OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:\S+", re.IGNORECASE)
NEXT_ADDRESS = re.compile(r"[,;](?=https?://|www\.)|[,;]{2,}|;(?![\w.-]+=)", re.IGNORECASE)
INVISIBLE = dict.fromkeys([0, 0xAD, 0x200B, 0x2060, 0xFEFF])
BROKEN_LINE = re.compile(r"((?:https?:|www\.)\S*) *\n(?!https?:|www\.)(\S+)", re.IGNORECASE)


def addresses_in_list(text: str) -> list[str]:
    """Find the addresses in a list. A line may be an address without a scheme, a table row or a whole reference."""
    lines = text.translate(INVISIBLE).splitlines()
    separator = sniff_separator("\n".join(filter(ADDRESS.search, lines)))
    # A comma or semicolon may be part of an address, so it ends one only if it separates cells outside addresses too.
    is_table = any(re.search(rf"[{separator}]\S", ADDRESS.sub("x", line)) for line in lines[:HEADER_WITHIN])
    cells = (cell for line in lines for cell in (_cells(line, separator) if is_table else [line]))
    return _distinct([address for cell in cells for address in _in_line(cell)])


def addresses_in_paper(body: bytes) -> list[str]:
    """Return the addresses in a paper's text and footnotes, then its link targets. Run it in a supervised process."""
    media_type = sniff(body)
    if media_type == PDF:
        from ingest.text.pdf import read_pdf

        paper = read_pdf(body)
        spelt = _in_print(paper.main, paper.hrefs)
    elif media_type == ZIP:
        from ingest.text.office import read_office

        paper = read_office(body)
        spelt = _in_prose(f"{paper.main}\n{paper.rest}")
    else:
        from ingest.text.charsets import decode

        text = decode(body)
        if is_binary(media_type) or len(re.findall(r"[\x00-\x08]", text[:10_000])) > len(text[:10_000]) / 50:
            raise Refusal(_("Addresses can be read from PDF, DOCX, ODT and text files. This is none of those."))
        return addresses_in_list(text)
    return _distinct([*spelt, *(href.strip() for href in paper.hrefs if ADDRESS.match(href.strip()))])


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator))
    return [line]


def _in_line(line: str) -> list[str]:
    line = line.strip()
    if len(line.split()) == 1 and ADDRESS.fullmatch(line) and not re.search(r"[,;]", line):
        return [line if line.endswith("!") else _trimmed(line)]
    cells = [cell.strip(" \"'<>") for cell in re.split(r"[\t,;]", re.sub(r"^([-*•]|\d+[.)])\s+", "", line))]
    bare = [cell for cell in cells if len(cell) < 10_000 and BARE_ADDRESS.fullmatch(cell)]
    # Anything else that was meant as an address is kept too, so that the table can say what is wrong with it.
    return _in_prose(line) or bare or ([line] if OTHER_SCHEME.fullmatch(line) else [])


def _in_prose(text: str) -> list[str]:
    return [_trimmed(found) for found in ADDRESS.findall(NEXT_ADDRESS.sub(" ", text.translate(INVISIBLE)))]


def _in_print(text: str, linked: list[str]) -> list[str]:
    """Find addresses in a PDF's text, joining those broken over lines and preferring the link behind each."""
    for _line in range(4):
        text = BROKEN_LINE.sub(lambda found: found[1] + found[2] if _continues(found[1], found[2]) else found[0], text)
    whole = {_match_key(href): href for href in linked}
    return [_as_linked(url, whole) for url in _in_prose(text)]


def _as_linked(url: str, linked: dict[str, str]) -> str:
    key = _match_key(url)
    return linked.get(key) or next(
        (href for other, href in linked.items() if "/" in key and other.startswith(key)), url
    )


def _continues(start: str, rest: str) -> bool:
    if start.endswith((",", ";", ")", ">", "]")) or not re.match(r"[\w/%?&=#~.-]", rest):
        return False
    goes_on = re.search(r"[/=&%_?#]|\w-\w+-\w|\.(html?|php|aspx?|pdf)\b", rest)
    return bool(goes_on or start.endswith(("-", "_", "=", "&", "?", "%", ":", "//", "www.")))


def _match_key(url: str) -> str:
    """Return a comparison key without hyphens, which PDF readers drop at the end of a line."""
    return address_of(url if "://" in url else f"http://{url}").replace("-", "").rstrip("/")


def _trimmed(url: str) -> str:
    """Strip trailing punctuation, and closing brackets that the address did not open."""
    url = re.split(r"\]\(", url)[0]
    unopened = {close: url.count(close) - url.count(opening) for opening, close in (("(", ")"), ("[", "]"))}
    end = len(url)
    while end and ((last := url[end - 1]) in ".,;:!?'’…*" or unopened.get(last, 0) > 0):
        unopened[last], end = unopened.get(last, 0) - 1, end - 1
    return url[:end]


def _distinct(addresses: list[str]) -> list[str]:
    found: dict[str, str] = {}
    for address in addresses:
        key = address
        with suppress(Refusal):
            key = address_of(typed_url(address))
        fragment = address.partition("#")[2]
        found.setdefault(key + (fragment if fragment.startswith(("/", "!")) else ""), address)
    return list(found.values())
