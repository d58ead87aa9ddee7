"""Web addresses as people paste them: out of a sentence, a footnote or a shared link."""

import re
from contextlib import suppress

from ingest.exceptions import Refusal
from ingest.warc.urls import typed_url

BARE_ADDRESS = re.compile(r"(\w[\w-]*\.)+[^\W\d_][\w-]+(:[0-9]+)?([/?#]\S*)?")
OPENING = "([{<"
CLOSING = ")]}>.,;:!?…\"'»«”“’"
MAX_CLOSING = 4
TRACKING = re.compile(
    r"(utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|ttclid|igshid|mc_[ce]id|mkt_tok"
    r"|_ga|_gl|_hs(enc|mi)|(pk|mtm)_\w+|srsltid|mibextid)(=.*)?",
    re.IGNORECASE,
)


def bare_address(text: str) -> str:
    """Return the text without the punctuation after it, if it is an address without its scheme."""
    for cut in _cuts(text):
        with suppress(Refusal):
            if BARE_ADDRESS.fullmatch(cut) and typed_url(cut):
                return cut
    return ""


def readings_of(text: str) -> list[str]:
    """Return the URLs that a pasted address may stand for, the most literal first.

    An address may really end in a bracket or a full stop, and a crawler may have kept its tracking parameters.
    """
    urls, refusals = [], []
    for cut in _cuts(text):
        try:
            urls += [url := typed_url(cut), _untracked(url)]
        except Refusal as refusal:
            refusals.append(refusal)
    if not urls:
        raise refusals[0]
    return list(dict.fromkeys(urls))


def likeliest_reading(text: str) -> str:
    """Return the URL that a pasted address most likely stands for, where no capture tells."""
    cuts = _cuts(text)
    closed = (cut for cut in cuts if cut.endswith(")") and cut.count("(") == cut.count(")"))
    return _untracked(typed_url(next(closed, cuts[-1])))


def _cuts(text: str) -> list[str]:
    signs = min(MAX_CLOSING, len(text) - len(text.rstrip(CLOSING)))
    return [text[: len(text) - count] for count in range(signs + 1)]


def _untracked(url: str) -> str:
    address, _mark, query = url.partition("?")
    kept = "&".join(parameter for parameter in query.split("&") if not TRACKING.fullmatch(parameter))
    return url if kept == query else f"{address}?{kept}".removesuffix("?")
