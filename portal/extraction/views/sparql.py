"""The SPARQL 1.1 protocol, read-only, and its page for people."""

import json
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from ingest.characters import storable
from ingest.describe.extraction.vocabularies import PREFIXES
from ingest.describe.graph.client import ask, pages_waiting
from ingest.describe.graph.protocol import GRAPH_TYPES, SOLUTION_TYPES, SparqlRequest, SparqlResponse
from ingest.exceptions import Refusal, Unavailable
from portal.accounts.rate_limits import RateLimit, client_of
from portal.common.downloads import download
from portal.common.error_responses import SECONDS_TO_RECOVER, RateLimitExceeded
from portal.extraction.sparql_examples import EXAMPLES

QUERIES = RateLimit("sparql", 300, timedelta(minutes=1))
OVERRUNS = RateLimit("sparql overrun", 10, timedelta(minutes=10))
FORMATS = dict(
    zip(("json", "xml", "csv", "tsv", "ttl", "nt", "rdf", "jsonld"), SOLUTION_TYPES + GRAPH_TYPES, strict=True)
)
ALIASES = {"application/json": "json", "application/xml": "xml", "text/xml": "xml", "text/plain": "nt"}
OTHER_NAMES = {"turtle": "ttl", "n3": "ttl", "json-ld": "jsonld", "rdf+xml": "rdf"}
PLAIN_TEXT = "text/plain; charset=utf-8"
ROWS_SHOWN, CHARACTERS_SHOWN = 500, 100_000


@csrf_exempt  # A query changes nothing, and its answer is the same for everyone.
@require_http_methods(["GET", "HEAD", "POST", "OPTIONS"])
def sparql(request: HttpRequest) -> HttpResponseBase:
    response: HttpResponseBase
    given = request.GET.copy()
    given.update(request.POST)
    # A browser also accepts XML, and a client that accepts anything is a program.
    wants_page = request.get_preferred_type([SOLUTION_TYPES[0], "text/html"]) == "text/html"
    for_people = (wants_page and "format" not in given) or (request.method in ("GET", "HEAD") and not given)
    if request.method == "OPTIONS":
        response = HttpResponse(status=204, headers={"Access-Control-Allow-Headers": "Content-Type, Accept"})
    elif for_people:
        response = _page(request, given)
    else:
        try:
            response = _for_programs(request, given)
        except Refusal as refusal:
            response = HttpResponse(storable(str(refusal)), PLAIN_TEXT, _status_of(refusal))
            if isinstance(refusal, Unavailable | RateLimitExceeded):
                response["Retry-After"] = str(getattr(refusal, "seconds", SECONDS_TO_RECOVER))
    if not for_people:
        response["Access-Control-Allow-Origin"] = "*"
    patch_vary_headers(response, ["Accept"])
    return response


def _for_programs(request: HttpRequest, given: Any) -> HttpResponseBase:
    name = given.get("format", "").lower()
    name = (OTHER_NAMES | ALIASES | {one: short for short, one in FORMATS.items()}).get(name, name)
    if name and name not in FORMATS:
        raise Refusal(_("The format is one of: %s.") % ", ".join(FORMATS))
    types = [
        FORMATS[name] if FORMATS.get(name) in kinds else _preferred(request, kinds)
        for kinds in (SOLUTION_TYPES, GRAPH_TYPES)
    ]
    if not any(types):
        return HttpResponse(_("The format is one of: %s.") % ", ".join(FORMATS.values()), PLAIN_TEXT, 406)
    answer = _ask(request, given, types[0] or SOLUTION_TYPES[0], types[1] or GRAPH_TYPES[0])
    media_type = f"{answer.media_type}; charset=utf-8"
    if "download" in given:
        extension = next(name for name, one in FORMATS.items() if one == answer.media_type)
        return download(f"sparql.{extension}", answer.body, media_type)
    # An archived page's text stands in the XML, which a browser must never treat as a page of ours.
    return HttpResponse(answer.body, content_type=media_type, headers={"Content-Security-Policy": "sandbox"})


def _preferred(request: HttpRequest, types: tuple[str, ...]) -> str:
    offered = {one: one for one in types} | {
        alias: FORMATS[name] for alias, name in ALIASES.items() if FORMATS[name] in types
    }
    return offered.get(request.get_preferred_type(list(offered)) or "", "")


def _ask(request: HttpRequest, given: Any, solution_type: str, graph_type: str) -> SparqlResponse:
    if "update" in given or request.content_type == "application/sparql-update":
        raise Refusal(_("The store is read-only, so %s is refused.") % "SPARQL Update")
    queries = given.getlist("query")
    if request.method == "POST" and request.content_type == "application/sparql-query":
        queries.append(request.body.decode(errors="replace"))
    if len(queries) != 1:
        raise Refusal(_("Give one query, as the parameter “query” or as a body of type application/sparql-query."))
    graphs = (tuple(given.getlist(name)) for name in ("default-graph-uri", "named-graph-uri"))
    question, client = SparqlRequest(queries[0], solution_type, graph_type, *graphs), client_of(request)
    QUERIES.spend(client)
    # A query that overruns starts the store again, which ends everybody else's too.
    OVERRUNS.spend(client)
    began = time.monotonic()
    try:
        return ask(question)
    finally:
        if time.monotonic() - began < settings.HRAMBA_SPARQL_SECONDS:
            OVERRUNS.refund(client)


def _page(request: HttpRequest, given: Any) -> HttpResponse:
    context: dict[str, Any] = {
        "query": storable(given.get("query", EXAMPLES[1][1])),
        "examples": EXAMPLES,
        "prefixes": PREFIXES,
        "seconds": settings.HRAMBA_SPARQL_SECONDS,
        "waiting": pages_waiting(),
    }
    status = 200
    if request.method == "POST" or "query" in given or "update" in given:
        try:
            context |= _shown(_ask(request, given, SOLUTION_TYPES[0], GRAPH_TYPES[0]))
        except Refusal as refusal:
            context["fault"], status = storable(str(refusal)), _status_of(refusal)
    return render(request, "extraction/sparql.html", context, status=status)


def _status_of(refusal: Refusal) -> int:
    return 503 if isinstance(refusal, Unavailable) else 429 if isinstance(refusal, RateLimitExceeded) else 400


def _shown(answer: SparqlResponse) -> dict[str, Any]:
    if answer.media_type in GRAPH_TYPES:
        text = answer.body.decode()
        return {"turtle": text[:CHARACTERS_SHOWN], "cut": len(text) > CHARACTERS_SHOWN, "formats": list(FORMATS)[4:]}
    results = json.loads(answer.body)
    if "boolean" in results:
        return {"asked": True, "holds": results["boolean"], "formats": list(FORMATS)[:2]}
    names, solutions = results["head"]["vars"], results["results"]["bindings"]
    rows = [[solution.get(name) for name in names] for solution in solutions[:ROWS_SHOWN]]
    cut = len(solutions) > ROWS_SHOWN
    return {"names": names, "rows": rows, "total": len(solutions), "cut": cut, "formats": list(FORMATS)[:4]}
