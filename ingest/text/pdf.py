"""The text and properties of a PDF."""

import ctypes
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import pypdfium2
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.extracted_text import MAX_TEXT, ExtractedText

MAX_PAGES = 2000
PROPERTIES = {"Title": "title", "Author": "creator", "Subject": "description", "Keywords": "keywords"}
DATES = {"CreationDate": "created", "ModDate": "modified"}

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?")
_PDFIUM_LOCK = threading.Lock()  # PDFium is not safe for threads, even on different documents.


@contextmanager
def open_pdf(body: bytes) -> Iterator[pypdfium2.PdfDocument]:
    """Open a PDF. Damage that shows while it is read is raised as a `Refusal`."""
    with _PDFIUM_LOCK:
        try:
            with closing(pypdfium2.PdfDocument(body)) as pdf:
                yield pdf
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise Refusal(_("The PDF is locked with a password.")) from error
            raise Refusal(_("The PDF is damaged or cut short.")) from error


def read_pdf(body: bytes) -> ExtractedText:
    with open_pdf(body) as pdf:
        properties = pdf_properties(pdf)
        text, hrefs = _text_and_links(pdf)
    cut = int(properties["pages"]) > MAX_PAGES or len(text) > MAX_TEXT
    return ExtractedText(main=text, title=properties.get("title", ""), hrefs=hrefs, properties=properties, cut=cut)


def _text_and_links(pdf: pypdfium2.PdfDocument) -> tuple[str, list[str]]:
    texts, hrefs, length = [], [], 0
    for number in range(min(len(pdf), MAX_PAGES)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            # PDFium marks a hyphen at the end of a line with one of these two characters.
            texts.append(re.sub("[\x02\ufffe](\r\n)?", "", text.get_text_bounded()).replace("\r\n", "\n"))
            hrefs += [address for _link, address in link_annotations(pdf, page)]
        length += len(texts[-1])
        if length > MAX_TEXT:
            break
    return "\n".join(texts), hrefs


def link_annotations(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[tuple[Any, str]]:
    """Yield each link that leads out of the document: PDFium's handle, good until the next one, and its address."""
    raw = pypdfium2.raw
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(pdf, action, None, 0)):
            address = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(pdf, action, address, size)
            yield link, address.value.decode(errors="replace")


def pdf_properties(pdf: pypdfium2.PdfDocument) -> dict[str, str]:
    found = {"pages": str(len(pdf))}
    for key, name in (PROPERTIES | DATES).items():
        with suppress(UnicodeError):
            value = pdf.get_metadata_value(key)
            if key in DATES:
                date = _DATE.match(value)
                value = "-".join(filter(None, date.groups())) if date else ""
            found[name] = value
    return found
