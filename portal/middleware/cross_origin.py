"""CORS for what other sites' scripts may read: Perma's API, links' packages and the public keys. Never with cookies."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import patch_vary_headers

OPEN_PATHS = re.compile(r"/v1/.*|/p/[^/]+/download\.(wacz|warc\.gz)|/evidence/keys\.json")
PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-Match, If-None-Match, If-Range, Range, *",
    "Access-Control-Max-Age": "7200",
}
EXPOSED_HEADERS = "Accept-Ranges, Content-Disposition, Content-Length, Content-Range, ETag, Retry-After"


def is_allowed(request: HttpRequest) -> bool:
    """Tell whether this is a cross-origin request whose answer any site may read."""
    if "Origin" not in request.headers or not OPEN_PATHS.fullmatch(request.path_info):
        return False
    return request.headers["Origin"] != f"{request.scheme}://{request.get_host()}"


def preflight(request: HttpRequest) -> HttpResponse | None:
    """Answer a browser's preflight. It carries no key, and its answer is the same whether or not a link exists."""
    if request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers and is_allowed(request):
        return HttpResponse(status=204, headers=PREFLIGHT_HEADERS)
    return None


def add_headers(request: HttpRequest, response: HttpResponseBase) -> None:
    if OPEN_PATHS.fullmatch(request.path_info):
        patch_vary_headers(response, ["Origin"])
    if is_allowed(request):
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Expose-Headers"] = EXPOSED_HEADERS
