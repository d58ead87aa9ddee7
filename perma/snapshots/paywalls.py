"""The signs of a paywall's stub: the start of an article, and a demand to pay for the rest.

Nearly every newspaper offers a subscription on every page, so an offer alone is no sign. The word lists are
model-written.
"""

import re
from collections import Counter
from collections.abc import Sequence

PAYWALL_BOXES = "article aside, article footer, main aside[class*=subscri], aside[class*=paywall], aside[id*=paywall]"
"""Places that hold a paywall's notice, though their element usually marks a page's surroundings."""

PAYMENT = re.compile(
    r"subscri|\bmembers?(hip)?\b|premium|\b(sign|log)[ -]?(in|up)\b|\bregister|\bpa(y|id|ying)\b|purchase|\bbuy\b"
    r"|\bunlock|free (trial|account)|an account|upgrade"
    r"|naro[čc](n|i|en)|prijav|registr|pla[čc](ljiv|il|a[jt])|\bkupi|nakup|zakup|odklen|zaklenjen"
    r"|\babo(nn\w+)?\b|pretplat|abbona",
    re.IGNORECASE,
)
_PIECE = r"(article|story|post|piece|report|interview|content|text)"
_KOS = r"(član(ek|ka|ku)|prispev(ek|ka|ku)|vsebin[aeoi]|besedil[oau]|intervju(ja)?|zgodb[aeo])"
THE_REST = re.compile(
    r"\b(continue|keep|finish|carry on) reading(?=\s*($|[^\w\s]|(this|the (full|rest|article|story)|with|by|you|please"
    r"|for|sub|sign|log|and|now)))|\bto continue\W*$|\bto read on\b"
    rf"|\b(read|see|view|access|unlock|get) (this|the (full|whole|entire|complete)|the rest of th(e|is)) {_PIECE}\b"
    r"|\bread the rest\b|\bwant to read more\?"
    rf"|\b(this|the (full|rest of th(e|is))) (\w+ )?{_PIECE} (is|requires)( \w+){{0,2}}"
    r" (for|to|only|reserved|exclusive|locked|behind|subscription)\b"
    rf"|\bthis is an? (premium|(subscriber|member)s?[- ](only|exclusive)) {_PIECE}\b"
    rf"|^(subscriber|member)s?[- ](only|exclusive) {_PIECE}\W*$"
    r"|\b(reached|used|read) (all )?(of )?(your|the) .{0,30}(limit|free (articles|stories))"
    r"|\bza (nadaljevanje branja|nadaljnje branje)|\bnadalj(ujte|uj|evati|evali) (z branjem|branje)"
    r"|\bbrati (naprej|dalje)"
    rf"|\b(branje|ogled|dostop do|preb(rati|erite|eri|erete|rali)) (celot\w+|cel\w*|te(ga)?|t[ao]|preostan\w+) {_KOS}\b"
    rf"|\b(celot(en|n[aoi])|cel|t[ao]|preostanek|nadaljevanje) {_KOS} (je|lahko|si lahko|preber\w+)\b"
    rf"|\b{_KOS} je (v celoti )?(na voljo|dostop\w+|namenjen\w*|rezerviran\w*) (samo|le|zgolj|izključno|naročnik)"
    rf"|\b{_KOS} je (zaklenjen|plačljiv)|\bodkleni(te)? (t[ao] |celot\w+ )?{_KOS}\b"
    r"|\b(prebrali|porabili|dosegli) ste .{0,40}(brezplačn|omejit)"
    r"|\bweiter(zu)?lesen\b|\bza nastavak čitanja|\bper continuare a leggere",
    re.IGNORECASE,
)
"""Words that speak of the rest of this very text."""
STILL_FREE = re.compile(
    r"(articles?|stories|story) (left|remaining)|\d of (your )?\d+ free|\b(is|remains|stays) (free|open)|newsletter"
    r"|\bcomment|\bše \d+ brezplačn|\bje (\w+ )?(brezplač|prosto|odklenjen)|e-novic|novičnik|koment",
    re.IGNORECASE,
)
OFFER = re.compile(r"subscri|naro[čc](nik|nic|nin|ite se|i se)|paywall|premium", re.IGNORECASE)
CUT_OFF = re.compile(r"(…|\.\.\.)[\])]?$")

PARAGRAPH = 100
LONGEST_NOTICE = 350
STUB = 3000
SHORT_STUB = 1200
"""Characters of paragraphs: the most that a stub has before a plain demand, and the most where the signs are weaker."""
MAX_AFTER = 900
TEASERS = 3


def is_paywall_stub(lines: Sequence[str], *, is_paid: bool) -> bool:
    """Tell whether these visible lines are a stub. `is_paid` says that the page declares itself not free."""
    lengths = [len(line) if len(line) >= PARAGRAPH else 0 for line in lines]
    notices = [
        (at, line) for at, line in enumerate(lines) if len(line) <= LONGEST_NOTICE and not STILL_FREE.search(line)
    ]
    offers = {at for at, line in notices if OFFER.search(line)}
    demands = [(at, line) for at, line in notices if _is_demand(line, lines[at + 1 : at + 2])]
    # A front page repeats the demand under each teaser, and an article about paywalls goes on after it.
    if demands and max(Counter(line for _at, line in demands).values()) < TEASERS:
        first = demands[0][0]
        after = sum(lengths[at] for at in range(first + 1, len(lines)) if at not in offers)
        if sum(lengths[:first]) < STUB and after < MAX_AFTER:
            return True
    cuts = [at for at, line in enumerate(lines) if lengths[at] and CUT_OFF.search(line)]
    if sum(length for at, length in enumerate(lengths) if at not in offers) >= SHORT_STUB or len(cuts) > 1:
        return False
    is_cut_by_offer = any(0 < offer - cut <= 2 for cut in cuts for offer in offers)
    return is_cut_by_offer or (is_paid and bool(offers or cuts))


def _is_demand(line: str, following: Sequence[str]) -> bool:
    found = THE_REST.search(line)
    if not found or re.search(r"[\"“„»«][^\"“”„»«]*$", line[: found.start()]):  # Quoted, so only spoken of.
        return False
    # A bare "Continue reading" is a teaser's link, whatever stands next to it.
    is_link = len(line) - len(found[0]) < 4 and not line.endswith("?") and len(line.split()) < 4
    return any(PAYMENT.search(text) and len(text) <= LONGEST_NOTICE for text in [line, *([] if is_link else following)])
