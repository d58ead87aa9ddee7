"""Language codes: BCP 47 in Dublin Core, and the three letters of ISO 639-2 in MARC."""

import re

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.text.languages import check_unambiguous, language_code

TAG = re.compile(r"([^\W\d_]+)(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?", re.IGNORECASE)
SEPARATOR = re.compile(r"[,;/+]| (?:in|and) ", re.IGNORECASE)


def language_tag(text: str) -> str | None:
    """Normalise to a BCP 47 tag: `sl-SI` for `sl_si`, `sl` for `slv` or `Slovenian`."""
    match = TAG.fullmatch(text.partition(",")[0].strip())
    if not match:
        return None
    short = language_code(match[1].lower())
    return short and "-".join(filter(None, [short, (match[2] or "").title(), (match[3] or "").upper()]))


def typed_language_tags(text: str) -> list[str]:
    """Return the tag of each language that a person typed: `sl, en`, `angleščina in nemški jezik`."""
    tags = []
    for name in filter(None, map(str.strip, SEPARATOR.split(text))):
        check_unambiguous(name)
        tags.append(language_tag(name.lower().removesuffix(" jezik")) or "")
    if not tags or not all(tags):
        raise Refusal(_("“%(text)s” is not a language tag, such as sl or en-GB.") % {"text": text[:60]})
    return list(dict.fromkeys(tags))


def marc_language(tag: str) -> str:
    """Return the bibliographic code (`ger`, not `deu`), or `und` for a language without an ISO 639-1 code."""
    from langcodes import Language

    language = Language.get((language_tag(tag) or "und").partition("-")[0])
    return language.to_alpha3(variant="B") if len(language.language or "") == 2 and language.is_valid() else "und"
