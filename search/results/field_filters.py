"""The operators that narrow a search, such as `site:` and `udc:`, as clauses."""

import re
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.collections import name_of
from ingest.archive.models import Document
from ingest.exceptions import Refusal
from ingest.text.languages import typed_language
from ingest.warc.urls import KEY_LENGTH, domain_keys, host_of, prefix_key, resource_id, site_of, typed_url, url_key
from search.engines.clauses import Clause, Prefixes, Range, all_of, any_of, any_term
from search.engines.stored_fields import ITEM
from search.indexing.entries import url_words
from search.indexing.prefix_terms import keys_clause, path_of, udc_numbers
from search.query.addresses import readings_of
from search.query.publication import parse_range
from search.query.tree import FieldFilter, Query, leaves

KINDS: dict[str, str] = {kind: kind for kind in (*Document.Kind.values, ITEM)} | {
    "htm": "html", "text/html": "html", "application/pdf": "pdf", "txt": "text", "text/plain": "text",
    "docx": "office", "odt": "office",
}  # fmt: skip
UDC_FIELDS = {
    "udc": ("udc_approved", "udc_suggested"),
    "udc-approved": ("udc_approved",),
    "udc-suggested": ("udc_suggested",),
}
MAX_URL_WORDS = 10


def filter_clause(leaf: FieldFilter, policy: Policy) -> Clause:
    match leaf.operator:
        case "site":
            return _site(leaf.value)
        case "host":
            return any_term("site", [site_of(typed_url(leaf.value))])
        case "url":
            return _url(leaf.value)
        case "lang":
            return any_term("language", [typed_language(leaf.value)])
        case "type":
            return any_term("type", [_kind(leaf.value)])
        case "published":
            return Range("published_on", *parse_range(leaf.value))
        case "collection":
            return any_term("collection", [str(_collection_id(leaf.value, policy))])
    return _udc(leaf.value, UDC_FIELDS[leaf.operator])


def names_items(query: Query) -> bool:
    """Tell whether the query names a collection or `type:item`, and so may be after an outside collection's items."""
    return any(
        leaf.operator == "collection" or (leaf.operator == "type" and leaf.value.lower() == ITEM)
        for leaf, negated in leaves(query.root)
        if isinstance(leaf, FieldFilter) and not negated
    )


def _site(value: str) -> Clause:
    url = typed_url(value.strip("*").lstrip("."))
    if urlsplit(url).port:
        return _url_prefix(url)
    domain = keys_clause([], domain_keys(host_of(url)))
    path = path_of(prefix_key(url))
    if path in ("", "/"):
        return domain
    # The key of /sport/ itself has lost its slash.
    return all_of([domain, any_of([Prefixes("path", (path,)), any_term("path", [path_of(url_key(url))])])])


def _url(value: str) -> Clause:
    if not re.search(r"^[^/]*\w\.\w|://", value):
        words = url_words(value)
        if not 0 < len(words) <= MAX_URL_WORDS:
            raise Refusal(_("url: takes an address, or up to %(limit)d words of one.") % {"limit": MAX_URL_WORDS})
        return all_of(any_term("url_word", [word]) for word in words)
    if value.endswith("*"):
        return _url_prefix(typed_url(value.rstrip("*")))
    # People add and drop a closing slash without meaning another page.
    spellings = [
        own for url in readings_of(value) for own in ([url] if "?" in url else [url, url.rstrip("/"), f"{url}/"])
    ]
    return any_term("resource", map(resource_id, spellings))


def _url_prefix(url: str) -> Clause:
    return keys_clause([url_key(url)[:KEY_LENGTH]], [prefix_key(url)[:KEY_LENGTH]])


def _kind(value: str) -> str:
    if kind := KINDS.get(value.lower().lstrip(".")):
        return kind
    kinds = ", ".join([*Document.Kind.values, ITEM])
    raise Refusal(_("“%(text)s” is not a type. Use one of: %(kinds)s.") % {"text": value[:100], "kinds": kinds})


def _collection_id(value: str, policy: Policy) -> int:
    name = name_of(value)
    for collection_id, own_name, title in policy.collections().values_list("id", "name", "title"):
        if name in (own_name, name_of(title)):
            return collection_id
    raise Refusal(_("There is no collection “%(name)s”.") % {"name": value[:100]})


def _udc(value: str, fields: tuple[str, ...]) -> Clause:
    numbers = udc_numbers(value)
    if not numbers:
        raise Refusal(_("“%(text)s” is not a UDC class, such as 63 or 821.163.6.") % {"text": value[:100]})
    return any_of(any_term(field, numbers) for field in fields)
