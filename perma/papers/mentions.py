"""Addresses in running text: where each begins and ends, and how it agrees with a link that lies behind it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from ingest.collect.survey.domains import is_ip, suffix_splitter
from ingest.exceptions import Refusal
from ingest.text.words import clean, fold
from ingest.warc.urls import address_of, host_of, readable_host, typed_url
from perma.papers.paper import CitedAddress

CONTEXT_BEFORE, CONTEXT_AFTER, LONGEST_PRINTED = 160, 60, 300
INVISIBLE = "\x00\xad\u200b\u2060\ufeff"
RESERVED_DOMAINS = ("example", "test", "localhost", "invalid")
CHARACTER = r"""[^\s<>"“”„«»‹›|{}\\\x01-\x1f\ufffd，。；）、]"""
START = re.compile(
    r"""(?P<web>https?://|(?<![\w/@.-])www\d?\.)
    | (?P<doi>(?:(?<![^\W\d])doi:?\s?|(?<![\w/.,=-]))(?=10\.\d{4,9}/))
    | (?<![\w/@.:-])(?P<host>(?-i:(?:[a-z0-9][a-z0-9-]{0,62}\.){1,8}[a-z]{2,24}))(?=/)""",
    re.IGNORECASE | re.VERBOSE,
)
REST = re.compile(
    rf"(?:(?![,;](?:https?://|www\.|doi:)|[,;]{{2}}|\]\(|\[\d+\](?![\w=\[])){CHARACTER})*+", re.IGNORECASE
)
DOI_REST = re.compile(rf"(?:<[\w:.-]{{1,80}}>|(?![,;](?:https?://|www\.|doi:)|\]\(){CHARACTER})*+", re.IGNORECASE)
"""Older DOIs have angle brackets."""
DOI_RESOLVER = re.compile(r"(https?://)?(dx\.|www\.)?doi\.org/", re.IGNORECASE)
ADDED_LINK = re.compile(r"https?://\S+?/p/[2-9A-Z]{4}-[2-9A-Z]{4}([?#][^\s\]]*)?")
"""A permanent link. In square brackets, it was added to the paper earlier, and is not one of its sources."""
PLAIN_CHARACTERS = str.maketrans(dict.fromkeys(INVISIBLE) | {"\u2010": "-", "\u2011": "-", "˜": "~", "∼": "~"})


@dataclass(frozen=True, slots=True)
class Mention:
    """An address, and the stretch of a text that spells it or links to it."""

    start: int
    end: int
    url: str
    alternatives: tuple[str, ...] = ()


def address_start(text: str, position: int = 0) -> re.Match[str] | None:
    """Find where the next address begins: at a scheme, `www.`, a DOI, or a host name with a path."""
    found = START.search(text, position)
    while found and found["host"] and not is_whole_host(found["host"]):
        found = START.search(text, found.end())
    return found


def is_whole_host(host: str) -> bool:
    """Tell whether a host name ends in a public suffix, as `gov.si` does and `www.go` does not."""
    if is_ip(host) or host.rpartition(".")[2] in RESERVED_DOMAINS:
        return True
    return "." in host.removeprefix("www.") and bool(suffix_splitter()(host).suffix)


def address_end(text: str, start: re.Match[str]) -> int:
    """Return where the characters of an address end. The sentence's punctuation may still be among them."""
    is_doi = start["doi"] is not None or DOI_RESOLVER.match(text, start.start())
    rest = (DOI_REST if is_doi else REST).match(text, start.end())
    assert rest
    return rest.end()


def spelt_addresses(text: str) -> Iterator[Mention]:
    position = 0
    while start := address_start(text, position):
        position = address_end(text, start)
        spelt = trimmed(text[start.start() : position])
        if len(spelt) > len(start[0]):
            yield Mention(start.start(), start.start() + len(spelt), as_url(spelt))


def trimmed(spelt: str) -> str:
    """Strip trailing punctuation, and closing brackets that the address did not open."""
    unopened = {close: spelt.count(close) - spelt.count(opening) for opening, close in (("(", ")"), ("[", "]"))}
    end = len(spelt)
    while end and ((last := spelt[end - 1]) in f".,;:!?'’‘…*`([¹²³⁴⁵⁶⁷⁸⁹⁰{INVISIBLE}" or unopened.get(last, 0) > 0):
        unopened[last], end = unopened.get(last, 0) - 1, end - 1
    return spelt[:end]


def as_url(spelt: str) -> str:
    """Return an address in plain characters, and a DOI as the address of its resolver."""
    spelt = clean(spelt.translate(PLAIN_CHARACTERS)).strip()
    start = START.match(spelt)
    if start and start["doi"] is not None:
        return "https://doi.org/" + quote(spelt[start.end() :], safe="/:;()[]@!$&'*+,=%")
    return spelt


def letters_of(url: str) -> str:
    """Return the letters and digits of an address: what its printed form and its link have in common."""
    url = DOI_RESOLVER.sub("", url)
    if "xn--" in (host := host_of(url)):
        url = url.replace(host, readable_host(host), 1)
    return "".join(filter(str.isalnum, fold(unquote(re.sub(r"(?i)^(https?:/*)?(www\.)?", "", url)))))


def link_target(href: str) -> str:
    """Return the address that a link leads to, or "" if it is no web link."""
    url = as_url(href)
    return url if (start := START.match(url)) and start["web"] and len(url) > start.end() else ""


def mentions_in(text: str, links: Sequence[Mention] = ()) -> list[Mention]:
    """Return the addresses that a text spells and those that its links lead to, in order. Links do not overlap.

    A link that spells out the printed address replaces it. A link that is only its beginning was cut, and is dropped.
    """
    links = _joined(text, links)
    ends, found, cut = [link.end for link in links], [], set()
    for spelt in spelt_addresses(text):
        printed, is_linked = letters_of(re.split(r"…|\.\.\.", spelt.url)[0]), False
        for at in range(bisect_right(ends, spelt.start), len(links)):
            link = links[at]
            if link.start >= spelt.end:
                break
            if (target := letters_of(link.url)).startswith(printed):
                is_linked, links[at] = True, replace(link, end=max(link.end, spelt.end))
            elif printed.startswith(target):
                cut.add(at)
        if not is_linked:
            found.append(spelt)
    for at, link in enumerate(links):
        if at not in cut:
            # A program that makes links of typed addresses may take the sentence's full stop too.
            found.append(replace(link, alternatives=tuple({trimmed(link.url)} - {link.url})))
    return sorted(found, key=lambda mention: mention.start)


def _joined(text: str, links: Sequence[Mention]) -> list[Mention]:
    """Make one link of neighbours with one target."""
    joined: list[Mention] = []
    for link in sorted(links, key=lambda link: (link.start, link.end)):
        if joined and joined[-1].url == link.url and not text[joined[-1].end : link.start].strip():
            joined[-1] = replace(joined[-1], end=link.end)
        else:
            joined.append(link)
    return joined


def cited(text: str, mention: Mention, page: int | None = None) -> CitedAddress:
    """Return an address with the words around it, from its own paragraph."""
    before = text[max(0, mention.start - CONTEXT_BEFORE) : mention.start].rpartition("\n")[2]
    after = text[mention.end : mention.end + CONTEXT_AFTER].partition("\n")[0]
    if len(before) == CONTEXT_BEFORE:
        before = "… " + before.partition(" ")[2]
    if len(after) == CONTEXT_AFTER:
        after = after.rpartition(" ")[0] + " …"
    printed = text[mention.start : mention.end]
    if len(printed) > LONGEST_PRINTED:
        printed = printed[:LONGEST_PRINTED] + "…"
    context, printed = (" ".join(clean(part).split()) for part in (before + printed + after, printed))
    return CitedAddress(mention.url, mention.alternatives, context, mention.url, printed, page)


def distinct(addresses: Iterable[CitedAddress]) -> list[CitedAddress]:
    """Keep the first mention of each source. Two pinpoints of one page are two sources."""
    found: dict[str, CitedAddress] = {}
    for address in addresses:
        if not (ADDED_LINK.fullmatch(address.url) and f"[{address.url}]" in address.context):
            found.setdefault(source_key(address.url), address)
    return list(found.values())


def source_key(url: str) -> str:
    """Return what all spellings of one address and pinpoint have in common."""
    with suppress(Refusal):
        return f"{address_of(typed_url(url))}#{unquote(url.partition('#')[2])}"
    return url
