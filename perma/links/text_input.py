"""Normalisation and length limits for text that an author types."""

import unicodedata

from django.utils.translation import gettext as _

from ingest.characters import storable
from ingest.exceptions import Refusal


def paragraphs(text: str, limit: int) -> str:
    text = unicodedata.normalize("NFC", storable(text).replace("\x7f", "")).replace("\r\n", "\n").strip()
    if len(text) > limit:
        message = _("The text “%(start)s…” is longer than %(limit)d characters.")
        raise Refusal(message % {"start": text[:20], "limit": limit})
    return text


def line(text: str, limit: int) -> str:
    return paragraphs(" ".join(text.split()), limit)
