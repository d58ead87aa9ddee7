"""Text that an author types."""

import re
import unicodedata

from django.utils.translation import gettext as _

from ingest.refusal import Refusal

UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def paragraphs(text: str, limit: int) -> str:
    text = unicodedata.normalize("NFC", UNSTORABLE.sub("", text)).replace("\r\n", "\n").strip()
    if len(text) > limit:
        raise Refusal(
            _("The text “%(start)s…” is longer than %(limit)d characters.") % {"start": text[:20], "limit": limit}
        )
    return text


def line(text: str, limit: int) -> str:
    return paragraphs(" ".join(text.split()), limit)
