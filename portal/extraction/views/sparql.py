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
from ingest.describe.graph.client import pending_changes, run_query
from ingest.describe.graph.protocol import GRAPH_TYPES, SOLUTION_TYPES, SparqlRequest, SparqlResponse
from ingest.exceptions import Refusal, Unavailable
from portal.accounts.rate_limits import RateLimit, client_key
from portal.common.downloads import download
from portal.common.error_responses import SECONDS_TO_RECOVER, RateLimitExceeded, message_for
from portal.extraction.sparql_examples import EXAMPLES

QUERIES = RateLimit("sparql", 300, timedelta(minutes=1))
OVERRUNS = RateLimit("sparql overrun", 10, timedelta(minutes=10))
FORMATS = dict(
    zip(("json", "xml", "csv", "tsv", "ttl", "nt", "rdf", "jsonld"), SOLUTION_TYPES + GRAPH_TYPES, strict=True)
)
MEDIA_TYPE_ALIASES = {"application/json": "json", "application/xml": "xml", "text/xml": "xml", "text/plain": "nt"}
FORMAT_ALIASES = {"turtle": "ttl", "n3": "ttl", "json-ld": "jsonld", "rdf+xml": "rdf"}
PLAIN_TEXT = "text/plain; charset=utf-8"
ROWS_SHOWN, CHARACTERS_SHOWN = 500, 100_000


@csrf_exempt  # A query changes nothing, and its answer is the same for everyone.
@require_http_methods(["GET", "HEAD", "POST", "OPTIONS"])
def sparql(request: HttpRequest) -> HttpResponseBase:
    response: HttpResponseBase
    params = request.GET.copy()
    params.update(request.POST)
    # A browser also accepts XML, and a client that accepts anything is a program.
    wants_page = request.get_preferred_type([SOLUTION_TYPES[0], "text/html"]) == "text/html"
    for_people = (wants_page and "format" not in params) or (request.method in ("GET", "HEAD") and not params)
    if request.method == "OPTIONS":
        response = HttpResponse(status=204, headers={"Access-Control-Allow-Headers": "Content-Type, Accept"})
    elif for_people:
        response = _page(request, params)
    else:
        try:
            response = _protocol_response(request, params)
        except Refusal as refusal:
            if wants_page and "download" in params:
                response = _page(request, params, refusal)
            else:
                response = HttpResponse(storable(message_for(request, refusal)), PLAIN_TEXT, _status_of(refusal))
            if isinstance(refusal, Unavailable | RateLimitExceeded):
                response["Retry-After"] = str(getattr(refusal, "seconds", SECONDS_TO_RECOVER))
    if not for_people:
        response["Access-Control-Allow-Origin"] = "*"
    patch_vary_headers(response, ["Accept"])
    return response


def _protocol_response(request: HttpRequest, params: Any) -> HttpResponseBase:
    name = params.get("format", "").lower()
    aliases = FORMAT_ALIASES | MEDIA_TYPE_ALIASES | {media_type: short for short, media_type in FORMATS.items()}
    name = aliases.get(name, name)
    if name and name not in FORMATS:
        raise Refusal(_("The format is one of: %s.") % ", ".join(FORMATS))
    types = [
        FORMATS[name] if FORMATS.get(name) in kinds else _preferred(request, kinds)
        for kinds in (SOLUTION_TYPES, GRAPH_TYPES)
    ]
    if not any(types):
        return HttpResponse(_("The format is one of: %s.") % ", ".join(FORMATS.values()), PLAIN_TEXT, 406)
    result = _run_query(request, params, types[0] or SOLUTION_TYPES[0], types[1] or GRAPH_TYPES[0])
    media_type = f"{result.media_type}; charset=utf-8"
    if "download" in params:
        extension = next(name for name, offered in FORMATS.items() if offered == result.media_type)
        return download(f"sparql.{extension}", result.body, media_type)
    # The XML contains archived text, so a browser must never render it with the portal's origin.
    return HttpResponse(result.body, content_type=media_type, headers={"Content-Security-Policy": "sandbox"})


def _preferred(request: HttpRequest, types: tuple[str, ...]) -> str:
    offered = {media_type: media_type for media_type in types} | {
        alias: FORMATS[name] for alias, name in MEDIA_TYPE_ALIASES.items() if FORMATS[name] in types
    }
    return offered.get(request.get_preferred_type(list(offered)) or "", "")


def _run_query(request: HttpRequest, params: Any, solution_type: str, graph_type: str) -> SparqlResponse:
    if "update" in params or request.content_type == "application/sparql-update":
        raise Refusal(_("The store is read-only, so %s is refused.") % "SPARQL Update")
    queries = params.getlist("query")
    if request.method == "POST" and request.content_type == "application/sparql-query":
        queries.append(request.body.decode(errors="replace"))
    if len(queries) != 1:
        raise Refusal(_("Give one query, as the parameter “query” or as a body of type application/sparql-query."))
    graphs = (tuple(params.getlist(name)) for name in ("default-graph-uri", "named-graph-uri"))
    sparql_request, client = SparqlRequest(queries[0], solution_type, graph_type, *graphs), client_key(request)
    QUERIES.spend(client)
    # A query that times out restarts the store, which also ends all other running queries.
    OVERRUNS.spend(client)
    began = time.monotonic()
    try:
        return run_query(sparql_request)
    finally:
        if time.monotonic() - began < settings.HRAMBA_SPARQL_SECONDS:
            OVERRUNS.refund(client)


def _page(request: HttpRequest, params: Any, fault: Refusal | None = None) -> HttpResponse:
    context: dict[str, Any] = {
        "query": storable(params.get("query", EXAMPLES[1][1])),
        "examples": EXAMPLES,
        "prefixes": PREFIXES,
        "seconds": settings.HRAMBA_SPARQL_SECONDS,
        "waiting": pending_changes(),
    }
    if not fault and (request.method == "POST" or "query" in params or "update" in params):
        try:
            context |= _result_context(_run_query(request, params, SOLUTION_TYPES[0], GRAPH_TYPES[0]))
        except Refusal as refusal:
            fault = refusal
    context["fault"] = fault and storable(message_for(request, fault))
    return render(request, "extraction/sparql.html", context, status=_status_of(fault) if fault else 200)


def _status_of(refusal: Refusal) -> int:
    return 503 if isinstance(refusal, Unavailable) else 429 if isinstance(refusal, RateLimitExceeded) else 400


def _result_context(result: SparqlResponse) -> dict[str, Any]:
    if result.media_type in GRAPH_TYPES:
        text = result.body.decode()
        return {"turtle": text[:CHARACTERS_SHOWN], "cut": len(text) > CHARACTERS_SHOWN, "formats": list(FORMATS)[4:]}
    results = json.loads(result.body)
    if "boolean" in results:
        return {"asked": True, "holds": results["boolean"], "formats": list(FORMATS)[:2]}
    names, solutions = results["head"]["vars"], results["results"]["bindings"]
    rows = [[solution.get(name) for name in names] for solution in solutions[:ROWS_SHOWN]]
    cut = len(solutions) > ROWS_SHOWN
    return {"names": names, "rows": rows, "total": len(solutions), "cut": cut, "formats": list(FORMATS)[:4]}
