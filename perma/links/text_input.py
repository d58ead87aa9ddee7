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


def cut_line(text: str, limit: int) -> str:
    """Return a text that nobody typed here as one line, cut at the limit and not refused."""
    return line(text[:limit], 3 * limit)[:limit]
