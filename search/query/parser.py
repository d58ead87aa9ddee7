"""The query parser. `OR` binds more tightly than the space between words, as in web search engines."""

import re
from collections import deque
from dataclasses import replace

from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from ingest.warc.urls import MAX_URL_LENGTH
from search.query.addresses import OPENING, bare_address, readings_of
from search.query.periods import ALWAYS, Period, parse_period
from search.query.tokeniser import DATES, QUOTES, WEB_ADDRESS, ZONES, Token, cleaned, tokens_of
from search.query.tree import And, FieldFilter, MatchMode, Node, Not, Or, Query, TextQuery, leaves

MAX_LENGTH = 2_000
MAX_PASTED_LENGTH = 10_000
"""For `MatchMode.BEST`, whose plain words do not count towards `MAX_TERMS`."""
MAX_TERMS = 50
MAX_DEPTH = 10
BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+")


def parse(typed: str, mode: MatchMode = MatchMode.ALL) -> Query:
    """Parse a query, or raise `Refusal`. An empty query matches everything."""
    text = cleaned(typed[: MAX_URL_LENGTH + 1])
    unwrapped = text.lstrip(OPENING) if " " not in text else ""
    if WEB_ADDRESS.match(unwrapped):
        readings_of(unwrapped)
        return Query(FieldFilter("url", unwrapped), ALWAYS, unwrapped)
    limit = MAX_LENGTH if mode is MatchMode.ALL else MAX_PASTED_LENGTH
    if len(text) > limit or len(typed) > MAX_URL_LENGTH:
        raise Refusal(_("A query can have at most %(limit)d characters.") % {"limit": limit})
    if address := bare_address(unwrapped):
        # It may as well be a name, such as node.js.
        whole_site = [FieldFilter("site", address)] if BARE_HOST.fullmatch(address.removesuffix("/")) else []
        name = TextQuery(address, start=len(text) - len(unwrapped))
        return Query(Or((FieldFilter("url", unwrapped), *whole_site, name)), ALWAYS, unwrapped)
    parts = _parts(deque(tokens_of(text)), "", 0)
    if text.strip("*") and not parts:
        raise Refusal(_("The query has no word to search for."))
    loose = len(Query(And(tuple(parts)), ALWAYS).loose) if mode is MatchMode.BEST else 0
    if sum(1 for _leaf in leaves(And(tuple(parts)))) - loose > MAX_TERMS:
        raise too_many_terms()
    dates = [part for part in parts if _is_date(part) and isinstance(part, FieldFilter)]
    root = And(tuple(part for part in parts if not _is_date(part)))
    if any(_is_date(leaf) for leaf, _negated in leaves(root)):
        raise Refusal(_("from: and to: hold for the whole query. They cannot follow a minus or stand beside OR."))
    return Query(root, _period(dates))


def bare_hosts(typed: str) -> list[TextQuery]:
    """Return the words that look like hosts and are neither quoted nor in a zone. An invalid query has none."""
    try:
        words = [leaf for leaf, _negated in leaves(parse(typed).root) if isinstance(leaf, TextQuery)]
    except Refusal:
        return []
    padded = f" {cleaned(typed)}"
    plain = (word for word in words if not (word.zone or word.exact or word.prefix or padded[word.start] in QUOTES))
    return [word for word in plain if BARE_HOST.fullmatch(word.text)]


def too_many_terms() -> Refusal:
    return Refusal(_("A query can have at most %(limit)d words and filters.") % {"limit": MAX_TERMS})


def _parts(tokens: deque[Token], zone: str, depth: int) -> list[Node]:
    """Parse the ANDed parts up to the closing bracket. A missing bracket and a stray sign are tolerated."""
    if depth > MAX_DEPTH:
        raise Refusal(_("Brackets can be at most %(limit)d deep.") % {"limit": MAX_DEPTH})
    groups: list[list[Node]] = []
    joined = negated = bound = False
    next_zone = zone
    while tokens:
        token = tokens.popleft()
        if token == ")" and depth:
            break
        if token == "OR":
            joined = bool(groups)
        elif token in ("AND", "+"):
            bound = True
            if token == "AND" and groups:
                groups[-1][-1] = _bound(groups[-1][-1])
        elif token == "-":
            negated = not negated
        elif isinstance(token, str) and token in ZONES:
            next_zone = token
        else:
            if node := _operand(token, tokens, next_zone, depth):
                if not joined:
                    groups.append([])
                groups[-1].append(Not(node) if negated else _bound(node) if bound or zone else node)
                joined = False
            negated, bound, next_zone = False, False, zone
    nodes = [group[0] if len(group) == 1 else Or(tuple(group)) for group in groups]
    return [part for node in nodes for part in (node.parts if isinstance(node, And) else [node])]


def _bound(node: Node) -> Node:
    if isinstance(node, And):
        return And(tuple(map(_bound, node.parts)))
    return replace(node, plain=False) if isinstance(node, TextQuery) else node


def _operand(token: Token, tokens: deque[Token], zone: str, depth: int) -> Node | None:
    if isinstance(token, FieldFilter):
        return token
    if isinstance(token, TextQuery):
        return replace(token, zone=token.zone or zone) if any(map(str.isalnum, token.text)) else None
    parts = _parts(tokens, zone, depth + 1) if token == "(" else []
    return And(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _is_date(node: Node) -> bool:
    return isinstance(node, FieldFilter) and node.operator in DATES


def _period(dates: list[FieldFilter]) -> Period:
    period = ALWAYS
    for date in dates:
        named = parse_period(date.value)
        period &= Period(first=named.first) if date.operator == "from" else Period(last=named.last)
    if not period:
        raise Refusal(_("The date after from: is later than the date after to:."))
    return period
