"""The results page, the advanced form and exports."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.core.paginator import Page
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from ingest.access import Policy
from ingest.exceptions import Refusal, Unavailable
from ingest.warc.urls import site_of, typed_url
from perma.links.codes import MistypedCode, read_code
from perma.links.lookup import find_link
from portal.common.downloads import BYTE_ORDER_MARK, download
from portal.common.error_responses import message_for
from portal.common.labels import collection_title
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest
from portal.reading.forms import AdvancedForm
from portal.reading.search_paths import search_path
from portal.replay.paths import timeline_path
from search.engines.stored_fields import ITEM
from search.query.addresses import bare_address, likeliest_reading
from search.query.builder import narrowed, term
from search.query.parser import BARE_HOST, parse
from search.query.stray_signs import stray_signs
from search.query.tree import MatchMode

if TYPE_CHECKING:
    from search.results.searcher import ResultPage

HITS_ON_A_PAGE = 10
VALUES_SHOWN = 8
SORTS = {
    "relevance": _("Best match"),
    "published": _("Last published"),
    "newest": _("Last captured"),
    "oldest": _("First captured"),
}
FACETS = {
    "site": _("Site"),
    "published": _("Year of publication"),
    "year": _("Year of capture"),
    "language": _("Language"),
    "type": _("Type"),
    "collection": _("Collection"),
    "udc": _("UDC class"),
}
WHOLE_ADDRESS = re.compile(r"[<(\[]?(https?://|www\.)\S+", re.IGNORECASE)
LIKE_A_CODE = re.compile(r"(?=.*[0-9])(?=.{0,7}[A-Z])[0-9A-Z]{4}[-–][0-9A-Z]{4}\.?")
"""It has a letter before its last place, as no ISSN has."""
YEARS = ("published", "year")


@dataclass(frozen=True, slots=True)
class FacetLink:
    """A facet's value, as a link that narrows the search, or widens it again when it is chosen."""

    label: str
    count: int
    link: str
    chosen: bool
    chip: str
    """The label where it stands away from its facet's heading."""


def results(request: PortalRequest) -> HttpResponse:
    query, sort, match = request.GET.get("q", "").strip(), _sort(request), _match(request)
    if within := request.GET.get("within"):
        return redirect(search_path(narrowed(query, within), match=match))
    context: dict[str, Any] = {"query": query, "is_address": bool(WHOLE_ADDRESS.fullmatch(query))}
    if not query:
        return render(request, "reading/results.html", context)
    if code := _link_code(query):
        return redirect("permalink", code)
    if match is MatchMode.BEST:
        context["stray"] = stray_signs(query)
    try:
        found, page = hits_page(request, query, sort, match)
    except Refusal as refusal:
        context["refusal"] = message_for(request, refusal)
        status = 503 if isinstance(refusal, Unavailable) else 400
        return render(request, "reading/results.html", context, status=status)
    if found.address and context["is_address"]:
        return redirect(timeline_path(found.address))
    facets = {FACETS[name]: _facet_links(query, sort, found, name) for name in FACETS if found.facets.get(name)}
    typed, kinds = parse(query, match), {value.value for value in found.facets["type"]}
    if not found.total:
        context |= _ways_on(query, typed.address if context["is_address"] else "", request.policy)
    context |= {
        "results": found,
        "page": page,
        "sort": sort,
        "sorts": [(label, search_path(query, name, match), name == sort) for name, label in SORTS.items()],
        "facets": [(label, choices[:VALUES_SHOWN], choices[VALUES_SHOWN:]) for label, choices in facets.items()],
        "chosen": [choice for choices in facets.values() for choice in choices if choice.chosen],
        "has_two_readings": bool(typed.loose),
        "has_items": ITEM in kinds,
        "is_scope": kinds != {ITEM} and (match is MatchMode.ALL or found.with_all_words or not typed.loose),
        "other_reading": search_path(query, sort, MatchMode.ALL if match is MatchMode.BEST else MatchMode.BEST),
        "held": found.address or context.get("held"),
        "site": _held_site(context.get("wanted") or _bare_host(typed.address), request.policy),
    }
    return render(request, "reading/results.html", context)


def hits_page(
    request: PortalRequest, query: str, sort: str, match: MatchMode = MatchMode.ALL
) -> tuple["ResultPage", Page[int]]:
    """Run the search for `?page=`, or for the last page if that is past the end. Return the results and the page."""
    from search.results.searcher import MAX_OFFSET, search

    def search_page(page: Page[int]) -> "ResultPage":
        offset = (page.number - 1) * HITS_ON_A_PAGE
        return search(query, request.policy, limit=HITS_ON_A_PAGE, offset=offset, sort=sort, match=match, items=True)

    asked = page_of(request, range(MAX_OFFSET), HITS_ON_A_PAGE)
    found = search_page(asked)
    page = page_of(request, range(min(found.total - found.folded, MAX_OFFSET)), HITS_ON_A_PAGE)
    return found if page.number == asked.number else search_page(page), page


def advanced(request: PortalRequest) -> HttpResponse:
    sent = request.GET if "all_words" in request.GET else None
    form = AdvancedForm(sent, request.policy, initial={"all_words": request.GET.get("q", "")})
    if form.is_valid():
        return redirect(search_path(form.query))
    return render(request, "reading/advanced.html", {"form": form}, status=400 if form.errors else 200)


def export(request: PortalRequest, form: str) -> HttpResponseBase:
    from search.results.exports import csv_export, jsonl_export
    from search.results.searcher import all_hits

    query = request.GET.get("q", "")
    hits = all_hits(query, request.policy, sort=_sort(request), match=_match(request), items=True)
    if form == "csv":
        return download(f"{query}.csv", chain([BYTE_ORDER_MARK], csv_export(hits)), "text/csv; charset=utf-8")
    return download(f"{query}.jsonl", jsonl_export(hits), "application/jsonl; charset=utf-8")


def _sort(request: PortalRequest) -> str:
    return sort if (sort := request.GET.get("sort", "")) in SORTS else "relevance"


def _match(request: PortalRequest) -> MatchMode:
    return MatchMode.ALL if request.GET.get("match") == MatchMode.ALL else MatchMode.BEST


def _link_code(query: str) -> str:
    """Return the code of the permanent link that the whole query is or names, if there is one."""
    with suppress(Refusal):
        if len(query.split()) <= 2 and (link := find_link(query)):
            return link.code
    return ""


def _ways_on(query: str, address: str, policy: Policy) -> dict[str, object]:
    """Return what can be offered when nothing is found: an address in the query, or what is wrong with a code."""
    from search.results.held_addresses import held_address_in

    ways: dict[str, object] = {"held": held_address_in(query, policy)}
    with suppress(Refusal):
        ways["wanted"] = address and likeliest_reading(address)
    if LIKE_A_CODE.fullmatch(query):
        try:
            read_code(query)
        except MistypedCode as mistyped:
            ways["mistyped"] = str(mistyped)
    return ways


def _bare_host(address: str) -> str:
    host = bare_address(address).removesuffix("/")
    return host if BARE_HOST.fullmatch(host) else ""


def _held_site(address: str, policy: Policy) -> str:
    """Return the address's site, if it has pages. A library's items alone give a site no page of its own."""
    from search.results.searcher import search

    site = address and site_of(typed_url(address))
    return site if site and search(term("host", site), policy, limit=0).total else ""


def _facet_links(query: str, sort: str, found: "ResultPage", facet: str) -> list[FacetLink]:
    choices = []
    for value in found.facets[facet][:: -1 if facet in YEARS else 1]:
        wider, chosen = re.subn(rf"(^| ){re.escape(value.term)}(?= |$)", "", query)
        link = search_path(wider.strip() if chosen else narrowed(query, value.term), sort, found.match)
        label = collection_title(value.label) if facet == "collection" else value.label
        label = label if facet == "site" else str(capfirst(label))
        chip = f"{FACETS[facet]}: {label}" if facet in YEARS else label
        choices.append(FacetLink(label, value.count, link, bool(chosen), chip))
    return sorted(choices, key=lambda choice: not choice.chosen)
