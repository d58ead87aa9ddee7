"""Validation of the values that a person types into a record."""

import re

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.metadata.languages import language_tag
from ingest.metadata.statements import DCMI_TYPES, Element, Source, Statement
from ingest.metadata.strings import MAX_VALUE, tidy
from ingest.metadata.typed_dates import parse_typed_day

MAX_VALUES = 250
MAX_NUMBER = 100
URI = re.compile(r"(?:https?://|urn:|info:)[^\s<>\"]{1,500}", re.IGNORECASE)


def typed_statement(element: Element, text: str, uri: str = "") -> Statement:
    value, scheme = tidy(text), ""
    if len(value) > MAX_VALUE:
        raise Refusal(_("A value can have at most %(limit)d characters.") % {"limit": MAX_VALUE})
    if element is Element.DATE:
        value, scheme = parse_typed_day(value), "W3CDTF"
    elif element is Element.LANGUAGE:
        if not (tag := language_tag(value)):
            raise Refusal(_("“%(text)s” is not a language tag, such as sl or en-GB.") % {"text": value[:60]})
        value, scheme = tag, "BCP47"
    elif element is Element.TYPE:
        value, scheme = _type(value), "DCMIType"
    return Statement(element, value, Source.LIBRARIAN, scheme, typed_uri(uri))


def typed_uri(text: str) -> str:
    uri = tidy(text).strip("<>")
    if uri and not URI.fullmatch(uri):
        raise Refusal(_("An authority URI begins with https://, http:// or urn:, and has no spaces."))
    return uri


def typed_number(text: str) -> str:
    if len(number := tidy(text)) > MAX_NUMBER:
        raise Refusal(_("A catalogue number can have at most %(limit)d characters.") % {"limit": MAX_NUMBER})
    return number


def check_count(count: int) -> None:
    if count > MAX_VALUES:
        raise Refusal(_("A record can have at most %(limit)d values.") % {"limit": MAX_VALUES})


def _type(text: str) -> str:
    for name in DCMI_TYPES:
        if name.lower() == text.replace(" ", "").lower():
            return name
    raise Refusal(_("A type is one of: %(names)s.") % {"names": ", ".join(DCMI_TYPES)})
