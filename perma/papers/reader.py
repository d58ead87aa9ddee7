"""Reading a paper or a list, of any format."""

import datetime
import html
import re
from collections.abc import Mapping
from contextlib import suppress

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.charsets import decode
from ingest.text.file_types import PDF, ZIP, is_binary, sniff
from ingest.text.office import open_office
from ingest.text.pdf import MAX_PAGES, open_pdf, pdf_properties
from perma.papers.linked_copy import FORMATS
from perma.papers.mentions import cited, distinct
from perma.papers.paper import Paper, check_size
from perma.papers.pdf_addresses import addresses_in_pages
from perma.papers.pdf_lines import pages_with_addresses
from perma.papers.plain_text import addresses_in_text

FIRST_WEB_YEAR = 1991


def read_paper(body: bytes) -> Paper:
    """Return a paper's date, and its addresses in the order of reading. Run it in a supervised process."""
    check_size(len(body))
    media_type = sniff(body)
    if media_type == PDF:
        return _read_pdf(body)
    if media_type == ZIP:
        return _read_office(body)
    text = decode(body)
    if is_binary(media_type) or len(re.findall(r"[\x00-\x08]", text[:10_000])) > len(text[:10_000]) / 50:
        raise Refusal(_("Addresses can be read from PDF, DOCX, ODT and text files. This is none of those."))
    return read_list(html.unescape(text) if media_type in ("text/html", "text/xml") else text)


def read_list(text: str) -> Paper:
    """Return the addresses in pasted text. Run it in a supervised process."""
    return Paper(None, distinct(addresses_in_text(text)))


def _read_pdf(body: bytes) -> Paper:
    with open_pdf(body) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Refusal(_("A paper can have at most %(limit)d pages.") % {"limit": MAX_PAGES})
        properties = pdf_properties(pdf)
        pages, has_text = pages_with_addresses(pdf)
    if not pages and not has_text:
        raise Refusal(
            _("The PDF holds only pictures of its pages. Use the original document, or recognise its text first.")
        )
    return Paper(_date(properties, "created", "modified"), distinct(addresses_in_pages(pages)) if pages else [])


def _read_office(body: bytes) -> Paper:
    with open_office(body) as package:
        _parts, paragraphs = FORMATS[package.extension].read_parts(package)
        addresses = (cited(paragraph.text, mention) for paragraph in paragraphs for mention in paragraph.mentions())
        # A document is often begun from an older one, and keeps its day of creation.
        return Paper(_date(package.properties(), "modified", "created"), distinct(addresses), package.extension)


def _date(properties: Mapping[str, str], *names: str) -> datetime.date | None:
    """Return the first of these properties that is a day on which a paper can have been written."""
    tomorrow = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=1)
    for name in names:
        with suppress(ValueError):
            day = datetime.date.fromisoformat(properties.get(name, "")[:10])
            if day.year >= FIRST_WEB_YEAR and day <= tomorrow:
                return day
    return None
