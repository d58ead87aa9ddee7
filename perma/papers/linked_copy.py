"""A DOCX or an ODT given back with each permanent link after its address."""

import io
import re
import shutil
import zipfile
from collections.abc import Mapping
from copy import copy

from django.utils.translation import gettext as _
from lxml import etree

from ingest.exceptions import Refusal
from ingest.text.office import OfficePackage, open_office
from perma.papers import docx, odt
from perma.papers.mentions import ADDED_LINK, source_key

MAX_UNPACKED = 512 * 1024 * 1024
FORMATS = {"docx": docx, "odt": odt}
MEDIA_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "odt": "application/vnd.oasis.opendocument.text",
}
HAS_LINK = re.compile(rf"\s*\[{ADDED_LINK.pattern}\]")


def with_links(body: bytes, links: Mapping[str, str]) -> bytes:
    """Return a paper with ` [link]` after each mention of the addresses in `links`. Run it in a supervised process.

    An address is named by its `CitedAddress.found_as`. One that has a permanent link after it already is left alone.
    """
    by_source = {source_key(address): link for address, link in links.items()}
    with open_office(body) as package:
        paper_format = FORMATS[package.extension]
        parts, paragraphs = paper_format.read_parts(package)
        for paragraph in paragraphs:
            # Where the words of a link spell another address, both end in one place.
            added = {
                (mention.end + paragraph.text.startswith(">", mention.end), link)
                for mention in paragraph.mentions()
                if (link := by_source.get(source_key(mention.url)))
            }
            for position, link in sorted(added, reverse=True):
                if not HAS_LINK.match(paragraph.text, position):
                    paper_format.add_link(paragraph, position, link)
        return _repacked(package, parts)


def _repacked(package: OfficePackage, parts: Mapping[str, etree._Element]) -> bytes:
    """Write the members in their order and with their compression, on which an ODT's `mimetype` depends."""
    if sum(member.file_size for member in package.zip.infolist()) > MAX_UNPACKED:
        raise Refusal(_("The document unpacks to more than %(limit)d MiB.") % {"limit": MAX_UNPACKED >> 20})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as target:
        for member in package.zip.infolist():
            with target.open(copy(member), "w") as written:
                if (root := parts.get(member.filename)) is not None:
                    root.getroottree().write(written, encoding="UTF-8", xml_declaration=True)
                else:
                    with package.zip.open(member) as original:
                        shutil.copyfileobj(original, written)
    return packed.getvalue()
