"""Signs that a snapshot caught something other than the page that was meant. The word lists are model-written."""

import re
from collections.abc import Sequence

from perma.models import QualityWarning
from perma.snapshots.paywalls import is_paywall_stub
from perma.snapshots.static_content import PageAppearance

CONSENT_WORDS = (
    r"piškot|cookie|kolačić|çerez|consent|soglas(je|jem|ja|am|ate)\b|privolit|einwilligung|before you continue"
    r"|preden nadaljujete|value your privacy|accept all|sprejmi vse"
)
"""Also read by JavaScript."""
_LOADING = (
    r"loading|please wait|one moment|nalaganje|nalagam|nalagamo|nalaga se|se nalaga(jo)?|po[čc]akajte|samo trenutek"
    r"|u[čc]itavanje|wird geladen|caricamento"
)
_WORKING = r"fetching|initiali[sz]ing|preparing|retrieving|pridobivam|pridobivanje|pripravljam|trenutek"
LOADING_WORDS = (
    rf"^[^a-zčšž0-9]*((page|content|still|now|stran|vsebina|podatki|članek|prosimo?,?) (is )?)?({_LOADING})"
    rf"( (page|content|data|article|strani|vsebin[eo]|podatk(ov|e)|članka|v teku))?([,.]? (prosimo?,? )?({_LOADING}))?"
    rf"[^a-zčšž]*$|^(?=.{{0,80}}$)([^ ]+ ){{0,3}}({_LOADING}|{_WORKING})\b[^.!?]*(\.\.\.|…|\d ?%)$"
)
"""A whole line that says that the page is loading. Also read by JavaScript."""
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
LITTLE_TEXT = 1000
"""Characters. With fewer, a placeholder stands for the page's content. Also read by JavaScript."""


def says_loading(lines: Sequence[str]) -> bool:
    """Tell whether the lines are little more than a placeholder. This is all that markup alone can tell."""
    return sum(map(len, lines)) < LITTLE_TEXT and any(re.search(LOADING_WORDS, line, re.IGNORECASE) for line in lines)


def quality_warnings(page: PageAppearance, *, redirected: bool, covered: float, loading: bool) -> list[QualityWarning]:
    """Return the first warning that applies, if any. `covered` is the share of the screen under a consent banner."""
    short = len(page.text) < SHORT_PAGE
    lines = page.text.splitlines()
    on_consent = sum(len(line) for line in lines if re.search(CONSENT_WORDS, line, re.IGNORECASE))
    found = {
        QualityWarning.ERROR: short and ERROR_WORDS.search(page.headline[:1000]),
        QualityWarning.CONSENT: covered >= CONSENT_SHARE
        or (short and on_consent > CONSENT_SHARE * sum(map(len, lines))),
        QualityWarning.SIGN_IN: short and redirected and page.asks_password,
        QualityWarning.PAYWALL: is_paywall_stub(page.lines, is_paid=page.is_paid),
        QualityWarning.LOADING: loading,
        QualityWarning.EMPTY: sum(map(str.isalnum, page.text[:SHORT_PAGE])) < MIN_LETTERS and short,
    }
    return [warning for warning, holds in found.items() if holds][:1]
