"""Signs that a snapshot caught something other than the page that was meant. The word lists are model-written."""

import re

from perma.models import QualityWarning
from perma.snapshots.static_content import PageAppearance

CONSENT_WORDS = (
    r"piškot|cookie|kolačić|çerez|consent|soglas(je|jem|ja|am|ate)\b|privolit|einwilligung|before you continue"
    r"|preden nadaljujete|value your privacy|accept all|sprejmi vse"
)
"""Also read by JavaScript."""
ERROR_WORDS = re.compile(
    r"^\W*(error|napaka|fehler|errore|greška|hata)?\W*(40[0134]|410|429|50[0234])\W*($|[-–|:·])|not found|access denied"
    r"|^\W*(error|napaka|forbidden)\W*($|[-–|:·])|service unavailable|server error|(does not|doesn.t) exist"
    r"|ni (bilo )?mogoče najti|ni (bila )?najden|ne obstaja|ne najdemo|dostop (je )?zavrnjen|nicht gefunden|non trovata"
    r"|nije pronađen|bulunamadı|just a moment|attention required|captcha|you are (a )?human|are you a robot",
    re.IGNORECASE | re.MULTILINE,
)
MIN_LETTERS = 40
SHORT_PAGE = 2500
"""Characters. A longer page that speaks of errors or cookies is about them."""
CONSENT_SHARE = 0.4


def quality_warnings(page: PageAppearance, *, redirected: bool, covered: float) -> list[QualityWarning]:
    """Return the first warning that applies, if any. `covered` is the share of the screen under a consent banner."""
    short = len(page.text) < SHORT_PAGE
    lines = page.text.splitlines()
    on_consent = sum(len(line) for line in lines if re.search(CONSENT_WORDS, line, re.IGNORECASE))
    found = {
        QualityWarning.ERROR: short and ERROR_WORDS.search(page.headline[:1000]),
        QualityWarning.CONSENT: covered >= CONSENT_SHARE
        or (short and on_consent > CONSENT_SHARE * sum(map(len, lines))),
        QualityWarning.SIGN_IN: short and redirected and page.asks_password,
        QualityWarning.EMPTY: sum(map(str.isalnum, page.text[:SHORT_PAGE])) < MIN_LETTERS and short,
    }
    return [warning for warning, holds in found.items() if holds][:1]
