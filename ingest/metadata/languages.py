"""Language codes: BCP 47 in Dublin Core, and the three letters of ISO 639-2 in MARC."""

import re

# Two letters, the bibliographic three, and other spellings that pages use.
_CODES = """
af afr; ar ara; be bel; bg bul; bn ben; bs bos; ca cat; cs cze ces czech cz; cy wel cym; da dan; de ger deu german
deutsch; el gre ell greek; en eng english angleščina; eo epo; es spa spanish español; et est; eu baq eus; fa per fas;
fi fin; fr fre fra french français; ga gle; gl glg; he heb; hi hin; hr hrv croatian hrvatski; hu hun hungarian magyar;
hy arm hye; id ind; is ice isl; it ita italian italiano; ja jpn japanese jp; ka geo kat; ko kor; la lat; lb ltz; lt
lit; lv lav; mk mac mkd; ms may msa; mt mlt; nb nob; nl dut nld dutch; nn nno; no nor; pl pol polish; pt por
portuguese; ro rum ron; ru rus russian; sk slo slk slovak; sl slv slovenian slovene slovenščina slovenski slovensko;
sq alb sqi; sr srp serbian; sv swe swedish; sw swa; ta tam; th tha; tr tur turkish; uk ukr; ur urd; vi vie; zh chi zho
chinese
"""
_ROWS = [row.split() for row in _CODES.split(";")]
_SHORT = {other: row[0] for row in _ROWS for other in row}
_MARC = {row[0]: row[1] for row in _ROWS}
TAG = re.compile(r"([^\W\d_]+)(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?", re.IGNORECASE)


def language_tag(text: str) -> str | None:
    """`sl-SI` for `sl_si`, `sl` for `slv` or `Slovenian`."""
    match = TAG.fullmatch(text.partition(",")[0].strip())
    if not match:
        return None
    name = match[1].lower()
    short = _SHORT.get(name) or (name if re.fullmatch("[a-z]{2,3}", name) else None)
    return short and "-".join(filter(None, [short, (match[2] or "").title(), (match[3] or "").upper()]))


def marc_language(tag: str) -> str:
    return _MARC.get((language_tag(tag) or "").partition("-")[0], "und")
