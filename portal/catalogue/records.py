"""A record's address, the list of approved records, and exports."""

from datetime import timedelta

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ingest.metadata.formats.writing import EXPORTED, FORMATS, format_named
from ingest.metadata.holdings import Holding, holdings_of
from ingest.metadata.sites import pages_of, sites_holding
from ingest.metadata.statements import UDC
from portal.catalogue.editing import RecordForm
from portal.catalogue.entries import all_entries, chosen_resources, entries_of
from portal.downloads import download
from portal.paging import page_of
from portal.permissions import Request
from portal.rates import Rate, client_of
from portal.refusals import refuse

NEGOTIATED = {
    FORMATS[name].media_type: name
    for name in ("turtle", "rdfxml", "jsonld", "ntriples", "json", "marcxml", "marc21", "oai_dc")
}
EXPORTS = Rate("export-records", 60, timedelta(hours=1))


def holding_or_404(request: Request, resource_id: str) -> Holding:
    for holding in holdings_of([resource_id], request.policy):
        return holding
    raise Http404


@require_safe
def record(request: Request, resource_id: str) -> HttpResponseBase:
    holding = holding_or_404(request, resource_id)
    entries = entries_of([holding], request.policy)
    if "format" in request.GET:
        chosen = format_named(request.GET["format"], FORMATS)
        return download(f"{resource_id}.{chosen.extension}", chosen.write(entries), chosen.content_type)
    wanted = request.get_preferred_type(["text/html", *NEGOTIATED])
    if wanted in NEGOTIATED:
        chosen = FORMATS[NEGOTIATED[wanted]]
        response = HttpResponse(b"".join(chosen.write(entries)), content_type=chosen.content_type)
    elif wanted:
        sites = [] if holding.is_site else [site.resource_id for site in sites_holding(holding.url)]
        context = {
            "holding": holding,
            "archived_at": entries[0].archived_at.removeprefix(settings.HRAMBA_BASE_URL),
            "groups": [group for group in RecordForm.showing(holding.statements).groups if group.rows],
            "classes": [one for one in holding.statements if one.scheme == UDC],
            "formats": FORMATS.values(),
            "sites": holdings_of(sites, request.policy),
            "pages": pages_of(holding.resource.site, request.policy).count() if holding.is_site else 0,
        }
        response = render(request, "catalogue/record.html", context)
    else:
        message = _("A record is given as: %(names)s.") % {"names": ", ".join(["text/html", *NEGOTIATED])}
        response = refuse(request, message, 406)
    patch_vary_headers(response, ["Accept"])
    return response


@require_safe
def records(request: Request) -> HttpResponse:
    approved = chosen_resources(request.policy, "approved", request.GET.get("collection", ""))
    page = page_of(request, approved.order_by("-changed_at", "id").values_list("id", flat=True))
    context = {
        "page": page,
        "holdings": holdings_of(list(page), request.policy),
        "collections": request.policy.collections().filter(outside=False).order_by("title"),
        "formats": [FORMATS[name] for name in EXPORTED],
    }
    return render(request, "catalogue/records.html", context)


@require_safe
def export(request: Request) -> HttpResponseBase:
    chosen = format_named(request.GET.get("format", "csv"), EXPORTED)
    resources = chosen_resources(
        request.policy, *(request.GET.get(name, "") for name in ("state", "collection", "kind"))
    )
    EXPORTS.spend(client_of(request))
    return download(
        f"records.{chosen.extension}", chosen.write(all_entries(resources, request.policy)), chosen.content_type
    )
