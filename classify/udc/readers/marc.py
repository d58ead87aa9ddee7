"""Titles, abstracts and UDC from MARC 21 (080) and from UNIMARC and COMARC (675), as ISO 2709 or XML."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

import pymarc
from django.utils.translation import gettext as _
from lxml import etree

from ingest.exceptions import Refusal
from ingest.text.charsets import encoding_of, is_utf8

Fields = list[tuple[str, list[tuple[str, str]]]]
"""Each field's tag with its subfields. A control field has one, without a code."""

MARC_21 = {"title": {"245": "abp"}, "text": {"520": "a", "650": "ax", "651": "a", "653": "a"}}
UNIMARC = {"title": {"200": "aei"}, "text": {"330": "a", "606": "ax", "607": "a", "610": "az"}}
_NON_SORTING_MARKS = re.compile("<<|>>|[\x88\x89\x98\x9c]")


def marc_records(data: bytes, *, xml: bool) -> Iterator[dict[str, object] | Refusal]:
    for fields in _from_xml(data) if xml else _from_iso(data):
        yield _record_values(fields) if fields else Refusal(_("The MARC record is damaged."))


def _record_values(fields: Fields) -> dict[str, object]:
    def values(tag: str, codes: str) -> list[str]:
        return [value for name, subfields in fields if name == tag for code, value in subfields if code in codes]

    def joined(places: dict[str, str], between: str) -> str:
        found = (value.strip(" /:;=") for tag, codes in places.items() for value in values(tag, codes))
        return _NON_SORTING_MARKS.sub("", between.join(found))

    if values("245", "a") or not values("200", "a"):
        places, languages = MARC_21, [value[35:38] for value in values("008", "")] + values("041", "a")
        notations = [_notation(subfields, "ax") for tag, subfields in fields if tag == "080"]
    else:
        places, languages = UNIMARC, values("101", "a")
        # COMARC gives the number for searching in $c, often without an $a.
        notations = [
            _notation(subfields, "a") or _notation(subfields, "c") for tag, subfields in fields if tag == "675"
        ]
    return {
        "title": joined(places["title"], " : "),
        "text": joined(places["text"], "\n"),
        "lang": next(filter(str.isalpha, languages), ""),
        "udc": list(filter(None, notations)),
    }


def _notation(subfields: list[tuple[str, str]], codes: str) -> str:
    """Join a notation: the first of `codes` holds the number, and any other its auxiliaries."""
    number = next((value for code, value in subfields if code == codes[0]), "")
    return number and number + "".join(value for code, value in subfields if code and code in codes[1:])


def _from_iso(data: bytes) -> Iterator[Fields]:
    file_encoding = encoding_of(data)
    # Records are split at their terminators, so that a wrong length spoils only one.
    for raw in filter(None, (part.lstrip() for part in data.rstrip().split(b"\x1d"))):
        try:
            record = pymarc.Record(raw + b"\x1d", to_unicode=False)
        except (pymarc.PymarcException, ValueError, IndexError):
            yield []
            continue
        # Many exports in UTF-8 have a leader that declares MARC-8.
        legacy = "marc-8" if record.get("245") and record.leader[9] != "a" else file_encoding
        encoding = "utf-8" if is_utf8(raw) else legacy
        yield [
            (
                field.tag,
                [("", _text(field.data, encoding))]
                if field.is_control_field()
                else [(code, _text(value, encoding)) for code, value in field.subfields],
            )
            for field in record.fields
        ]


def _text(value: object, encoding: str) -> str:
    raw = value if isinstance(value, bytes) else b""
    if encoding == "marc-8":
        with suppress(UnicodeDecodeError, IndexError, TypeError):
            return pymarc.marc8_to_unicode(raw, hide_utf8_warnings=True)
        encoding = "latin-1"
    text = raw.decode(encoding, "replace")
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()  # Some exports encode UTF-8 twice.
    return text


def _from_xml(data: bytes) -> Iterator[Fields]:
    records = etree.iterparse(
        io.BytesIO(data.lstrip()),
        tag="{*}record",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _event, record in records:
            # OAI-PMH wraps each MARC record in a `record` of its own, which has no fields.
            if fields := [
                (field.get("tag", ""), [(sub.get("code", ""), sub.text or "") for sub in field.findall("*") or [field]])
                for field in record.iterchildren("{*}controlfield", "{*}datafield")
            ]:
                yield fields
            record.clear()
    except etree.XMLSyntaxError as error:
        raise Refusal(_("The XML is not well-formed: %(cause)s") % {"cause": error.msg}) from error
