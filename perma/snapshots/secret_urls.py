"""The test for addresses that carry a secret: a token, key, signature or password, or a link that signs one in."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from ingest.collect.fetch.exchanges import Exchange

MAX_NESTING = 3
USERINFO = re.compile(r"(?:^|//)[^/?#@\s]+@")
PARAMETER = re.compile(r"(?<=[?&#;])([^=?&#;]{1,100})=([^?&#;]*)")
JSON_WEB_TOKEN = re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}\.")
SECRET_NAME = re.compile(
    r"(access|auth|id|refresh|api|private|session|security|login|reset|bearer)token$|(api|access|auth|private|secret)key$"
    r"|(password|passwd|passcode|passphrase|geslo|clientsecret|apisecret|appsecret)$|^(pwd|otp|jwt|samlresponse)$"
)
"""Names, without their punctuation, under which any value is a secret."""
DOUBTFUL_NAME = re.compile(
    r"(token|secret|signature|credential|sessionid|sessid|zeton)$|^(auth|authorization|sig|hmac|pass|pw|rlkey|resourcekey)$"
)
"""Names that may also hold a word, as in `?token=bitcoin`."""
COMMON_NAME = re.compile(r"^(key|code|ticket|sid|session|login|magic|invite|nonce|oobcode|authcode|kljuc)$")
"""Names that usually hold a word or a catalogue's number."""
PAGING_NAME = re.compile(r"(page|next|continuation|resumption)token$")
SIGN_IN_PATH = re.compile(
    r"(?:^|[-_.])(magic|magiclink|log-?in|sign[-_]?in|o?auth|sso|verify|verification|confirm|confirmation|activate|reset"
    r"|invite|invitation|unsubscribe|token|passwordless|otp|prijava)s?(?:$|[-_.])",
    re.IGNORECASE,
)


def holds_secret(url: str, nesting: int = 0) -> bool:
    """Return whether an address, or one that it carries in a parameter, seems to hold a secret."""
    if USERINFO.search(re.split(r"[?#]", url)[0]) or JSON_WEB_TOKEN.search(url):
        return True
    parameters = [(unquote(name), unquote(value)) for name, value in PARAMETER.findall(url)]
    if any(_is_secret(re.sub(r"[\W_]", "", name).lower(), value) for name, value in parameters):
        return True
    nested = (value for _name, value in parameters if "/" in value and nesting < MAX_NESTING)
    return _signs_in(url) or any(holds_secret(value, nesting + 1) for value in nested)


def led_through_secret(page: Exchange, first: Iterable[Exchange], exchanges: Sequence[Exchange]) -> bool:
    """Return whether the first fetch, the page or a redirect to it holds a secret. The page's own resources may."""
    way, urls = [*first, page], {page.request.url}
    for exchange in reversed(exchanges):
        if exchange.redirect in urls:
            way.append(exchange)
            urls.add(exchange.request.url)
    return any(holds_secret(step.request.url) or holds_secret(step.header("Location")) for step in way)


def _is_secret(name: str, value: str) -> bool:
    if not value or PAGING_NAME.search(name):
        return False
    if SECRET_NAME.search(name):
        return True
    if DOUBTFUL_NAME.search(name):
        return len(value) >= 16 or not (value.isalpha() and value[1:].islower())
    return bool(COMMON_NAME.search(name)) and _looks_random(value)


def _signs_in(url: str) -> bool:
    """Return whether a word such as `login` or `reset` is followed by a random part of the path or the query."""
    parts = re.split(r"[/?&#=]", unquote(re.sub(r"^(\w+:)?//[^/?#]*", "", url)))
    # A headline has such words too, but more than three of them.
    places = (at for at, part in enumerate(parts) if SIGN_IN_PATH.search(part) and len(re.split("[-_]", part)) <= 3)
    return any(map(_looks_random, parts[next(places, len(parts)) + 1 :]))


def _looks_random(text: str) -> bool:
    """Return whether a text is long, and changes between digits, capitals and small letters as words do not."""
    changes = len(re.findall(r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z])", text))
    return (len(text) >= 12 and changes >= max(4, len(text) // 6)) or bool(re.fullmatch(r"[0-9a-fA-F-]{24,}", text))
