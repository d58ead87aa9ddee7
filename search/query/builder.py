"""Query strings, built for the advanced form and for facet links."""

import re

from search.query.addresses import OPENING, bare_address
from search.query.parser import BARE_HOST
from search.query.tokeniser import FILTERS, PHRASE, QUOTES, SIGNS, VALUE, WEB_ADDRESS, ZONES, cleaned


def build_query(
    *, all_words: str = "", phrase: str = "", any_words: str = "", without: str = "", **operators: str
) -> str:
    """Build a query from the advanced form's non-empty fields. `operators` are named as in the query language."""
    alternatives = _words(any_words)
    parts = [
        cleaned(all_words),
        _quoted(phrase) if phrase.strip() else "",
        f"({' OR '.join(alternatives)})" if len(alternatives) > 1 else "".join(alternatives),
        *(f"-{word.lstrip('-')}" for word in _words(without)),
    ]
    for operator, value in operators.items():
        if operator not in (*ZONES, *FILTERS):
            raise ValueError(f"There is no operator {operator}.")
        if operator in ZONES:
            parts += [f"{operator}:{word}" for word in _words(value)]
        elif value.strip():
            parts.append(term(operator, value))
    return " ".join(filter(None, parts))


def term(operator: str, value: str) -> str:
    """Return `operator:value`, with the value quoted if it needs to be."""
    value = cleaned(value)
    return f"{operator}:{value if VALUE.fullmatch(value) else _quoted(value)}"


def narrowed(query: str, addition: str) -> str:
    """Add a condition to a query, first closing any open quote or bracket and dropping a trailing `OR`."""
    query = cleaned(query)
    unwrapped = query.lstrip(OPENING) if " " not in query else ""
    if WEB_ADDRESS.match(unwrapped):
        query = term("url", unwrapped)
    elif address := bare_address(unwrapped):
        place = term("site", address) if BARE_HOST.fullmatch(address.removesuffix("/")) else term("url", unwrapped)
        query = f"({place} OR {_quoted(address)})"
    query += '"' * (sum(map(query.count, QUOTES)) % 2)
    query = re.sub(rf"((^| )({'|'.join(map(re.escape, SIGNS))}))+$", "", query)
    depth = 0
    for bracket in re.findall(r"[()]", PHRASE.sub("", query)):
        depth = max(0, depth + (1 if bracket == "(" else -1))
    return f"{query}{')' * depth} {addition}".strip()


def _words(text: str) -> list[str]:
    matches = re.finditer(rf"{PHRASE.pattern}|[^ ,;(){QUOTES}]+", cleaned(text))
    return [_quoted(match[1]) if match[1] is not None else match[0] for match in matches if match[0] not in SIGNS]


def _quoted(text: str) -> str:
    return '"' + cleaned(re.sub(f"[{QUOTES}]", " ", text)) + '"'
