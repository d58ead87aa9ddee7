"""Validation of the values that a person types into a record."""

import re

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.metadata.languages import typed_language_tags
from ingest.metadata.statements import DCMI_TYPES, Element, Source, Statement
from ingest.metadata.strings import MAX_VALUE, squashed, tidy
from ingest.metadata.typed_dates import parse_typed_period

MAX_VALUES = 250
MAX_NUMBER = 100
URI = re.compile(r"(?:https?://|urn:|info:)[^\s<>\"]{1,500}", re.IGNORECASE)


def typed_statements(element: Element, text: str, uri: str = "") -> list[Statement]:
    """Return what was typed into one field: one statement, or one for each of several languages."""
    value = tidy(text)
    values, scheme = [value], ""
    if len(value) > MAX_VALUE:
        raise Refusal(_("A value can have at most %(limit)d characters.") % {"limit": MAX_VALUE})
    if element is Element.DATE:
        period = parse_typed_period(value)
        values, scheme = [period], "ISO8601" if "/" in period else "W3CDTF"
    elif element is Element.LANGUAGE:
        values, scheme = typed_language_tags(value), "BCP47"
    elif element is Element.TYPE:
        values, scheme = [_type(value)], "DCMIType"
    return [Statement(element, value, Source.LIBRARIAN, scheme, typed_uri(uri)) for value in values]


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
    """Return the DCMI term for a type's name in any of the interface's languages."""
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            for term in DCMI_TYPES:
                if squashed(text) in (term.lower(), squashed(_type_name(term))):
                    return term
    raise Refusal(_("A type is one of: %(names)s.") % {"names": ", ".join(map(_type_name, DCMI_TYPES))})


def _type_name(term: str) -> str:
    label = re.sub(r"\B(?=[A-Z])", " ", term).capitalize()
    return translation.pgettext("DCMI type", label)
