"""Language codes: BCP 47 in Dublin Core, and the three letters of ISO 639-2 in MARC."""

import re

from ingest.text.languages import language_code

TAG = re.compile(r"([^\W\d_]+)(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?", re.IGNORECASE)


def language_tag(text: str) -> str | None:
    """Normalise to a BCP 47 tag: `sl-SI` for `sl_si`, `sl` for `slv` or `Slovenian`."""
    match = TAG.fullmatch(text.partition(",")[0].strip())
    if not match:
        return None
    short = language_code(match[1].lower())
    return short and "-".join(filter(None, [short, (match[2] or "").title(), (match[3] or "").upper()]))


def marc_language(tag: str) -> str:
    """Return the bibliographic code (`ger`, not `deu`), or `und` for a language without an ISO 639-1 code."""
    from langcodes import Language

    language = Language.get((language_tag(tag) or "und").partition("-")[0])
    return language.to_alpha3(variant="B") if len(language.language or "") == 2 and language.is_valid() else "und"
