"""The route of the CDX server API."""

from collections.abc import Iterator
from itertools import chain, islice

from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.http import require_safe

from ingest.exceptions import Refusal
from perma.replay.cdx import cdx_lines, page_count
from perma.replay.cdx_queries import read_query
from portal.common.permissions import PortalRequest

MEDIA_TYPES = {"cdxj": "text/x-cdxj", "json": "text/x-ndjson", "text": "text/plain; charset=utf-8"}
LINES_IN_A_WRITE = 200


@require_safe
def cdx(request: PortalRequest) -> HttpResponseBase:
    try:
        query = read_query(request.GET.dict(), request.GET.getlist("filter"))
        if query.counts_pages:
            return JsonResponse(page_count(query, request.policy))
        lines = cdx_lines(query, request.policy)
    except Refusal as refusal:
        return JsonResponse({"message": str(refusal)}, status=400)
    first = list(islice(lines, LINES_IN_A_WRITE))
    if len(first) < LINES_IN_A_WRITE:
        return HttpResponse("".join(first), MEDIA_TYPES[query.output])
    return StreamingHttpResponse(_in_batches(chain(first, lines)), content_type=MEDIA_TYPES[query.output])


def _in_batches(lines: Iterator[str]) -> Iterator[str]:
    return iter(lambda: "".join(islice(lines, LINES_IN_A_WRITE)), "")
