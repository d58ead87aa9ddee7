"""URL normalisation and lookup keys.

The lookup key is pywb's SURT. It is lossy, so it only finds candidates; the normal form chooses among them.
"""

import hashlib
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit, urlunsplit

import idna
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal

MAX_URL_LENGTH = 32_768
KEY_LENGTH = 1000
"""PostgreSQL cannot index values of more than about 2,700 bytes."""
DEFAULT_PORTS = {"http": 80, "https": 443}
URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;=~"
URL_CHARACTERS = re.compile(f"[-._0-9A-Za-z{re.escape(URL_PUNCTUATION)}]*+")
UNRESERVED_ESCAPE = re.compile(r"%(2[DE]|3[0-9]|[46][1-9A-F]|[57][0-9A]|5F|7E)")
ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\]")
SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?![0-9]+(/|\?|#|$))", re.IGNORECASE)


def typed_url(text: str) -> str:
    """Parse a URL as a person types or pastes it, and return it in ASCII without its fragment."""
    if len(text) > MAX_URL_LENGTH:
        raise Refusal(_("An address can have at most %(limit)d characters.") % {"limit": MAX_URL_LENGTH})
    text = unicodedata.normalize("NFC", re.sub(r"[\t\r\n]", "", text)).strip().strip("<>").strip()
    if not text:
        raise Refusal(_("The address is empty."))
    scheme = SCHEME.match(text)
    if scheme and scheme[1].lower() not in DEFAULT_PORTS:
        raise Refusal(_("Only http and https addresses can be used, not %(scheme)s:.") % {"scheme": scheme[1]})
    rest = text[scheme.end() :] if scheme else text
    parts = _split(f"{scheme[1] if scheme else 'http'}://{rest.lstrip('/')}")
    if parts is None:
        raise Refusal(_("“%(text)s” is not a web address.") % {"text": text[:200]})
    return ascii_url(urlunsplit((*parts, "")))


def ascii_url(url: str) -> str:
    """Percent-encode what may not stand in a URL or an HTTP header, and leave the rest."""
    return url if URL_CHARACTERS.fullmatch(url) else quote(url, safe=URL_PUNCTUATION, errors="replace")


@lru_cache(maxsize=4096)
def normal_url(url: str) -> str:
    """Return the normal form: the same for all spellings of one address, and different for any other address."""
    parts = _split(url)
    if parts is None:
        return ascii_url(url)
    scheme, authority, path, query = parts
    # A stable sort by name, because the order of one parameter's values can matter.
    parameters = sorted(_normal_escapes(query).split("&"), key=lambda parameter: parameter.partition("=")[0])
    return f"{scheme}://{authority}{_without_dots(_normal_escapes(path))}{'?' if query else ''}{'&'.join(parameters)}"


def address_of(url: str) -> str:
    """Return the normal form without its scheme and `www.`. Captures that share it are versions of one page."""
    return re.sub(r"^https?://(www\.)?", "", normal_url(url))


def resource_id(url: str, route: str = "") -> str:
    return hashlib.sha256((address_of(url) + (f"#{route}" if route else "")).encode()).hexdigest()[:20]


def host_of(url: str) -> str:
    """Return the host in lower-case ASCII without its port, or an empty string."""
    parts = _split(url)
    return re.sub(r":[0-9]+$", "", parts[1]) if parts else ""


def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")[:255]


def readable_host(host: str) -> str:
    """Decode a punycode host, to `čebela.si` for example. A port stays."""
    name, colon, port = host.partition(":")
    with suppress(UnicodeError):
        return idna.decode(name) + colon + port if "xn--" in name else host
    return host


@lru_cache(maxsize=4096)
def url_key(url: str) -> str:
    """Return the whole lookup key. A `key` column holds its first `KEY_LENGTH` characters."""
    import surt  # It takes longer to import than most commands take to run.

    if parts := _split(url):
        url = urlunsplit((*parts, ""))
    with suppress(ValueError, AttributeError, TypeError):
        url = surt.surt(url.encode(errors="replace")).decode()
    return re.sub(r"[^!-~]", lambda found: quote(found[0], errors="replace").lower(), url)


def prefix_key(url: str) -> str:
    """Return the key prefix of all URLs that begin with `url`."""
    key = url_key(url)
    # A key drops a closing slash, without which /sport/ would also cover /sportal.
    return f"{key}/" if url.endswith("/") and not key.endswith("/") and "?" not in url else key


def domain_keys(host: str) -> tuple[str, ...]:
    """Return the key prefixes of a domain, its subdomains and its other ports."""
    name = url_key(f"http://{host}/").partition(")")[0]
    return f"{name})", f"{name},", f"{name}:"


@lru_cache(maxsize=512)
def _split(url: str) -> tuple[str, str, str, str] | None:
    """Split a URL into normalised scheme and authority, path and query."""
    try:
        parts = urlsplit(url.strip())
        host, port = unquote(parts.hostname or "").rstrip("."), parts.port
        if not host.isascii():
            host = idna.encode(host, uts46=True).decode()
    except ValueError:
        return None
    host = f"[{host}]" if ":" in host else host.lower()
    if parts.scheme not in DEFAULT_PORTS or not HOST.fullmatch(host):
        return None
    authority = host if port in (None, DEFAULT_PORTS[parts.scheme]) else f"{host}:{port}"
    return parts.scheme, authority, parts.path or "/", parts.query


def _normal_escapes(text: str) -> str:
    text = ESCAPE.sub(lambda found: found[0].upper(), ascii_url(re.sub(r"%(?![0-9a-fA-F]{2})", "%25", text)))
    return UNRESERVED_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


def _without_dots(path: str) -> str:
    if "/." not in path:
        return path
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)
