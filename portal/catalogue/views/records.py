"""A record's page and downloads, the list of approved records, and exports."""

from datetime import timedelta

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ingest.describe.formats.registry import EXPORTED, FORMATS, get_format
from ingest.describe.records.described_resources import DescribedResource, described_resources
from ingest.describe.records.sites import pages_of, sites_containing
from ingest.metadata.statements import UDC
from portal.accounts.rate_limits import RateLimit, client_key
from portal.catalogue.export_records import all_export_records, catalogue_records, chosen_resources, export_records
from portal.catalogue.forms import RecordForm
from portal.common.downloads import download
from portal.common.error_responses import refuse
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest

NEGOTIATED = {
    FORMATS[name].media_type: name
    for name in ("turtle", "rdfxml", "jsonld", "ntriples", "json", "marcxml", "marc21", "oai_dc")
}
EXPORTS = RateLimit("export-records", 60, timedelta(hours=1))


def described_or_404(request: PortalRequest, resource_id: str) -> DescribedResource:
    for described in described_resources([resource_id], request.policy):
        return described
    raise Http404


@require_safe
def record(request: PortalRequest, resource_id: str) -> HttpResponseBase:
    described = described_or_404(request, resource_id)
    exported = catalogue_records([described], request.policy)
    if "format" in request.GET:
        chosen = get_format(request.GET["format"], FORMATS)
        return download(f"{resource_id}.{chosen.extension}", chosen.write(exported), chosen.content_type)
    wanted = request.get_preferred_type(["text/html", *NEGOTIATED])
    if wanted in NEGOTIATED:
        chosen = FORMATS[NEGOTIATED[wanted]]
        response = HttpResponse(b"".join(chosen.write(exported)), content_type=chosen.content_type)
    elif wanted:
        sites = [] if described.is_site else [site.resource_id for site in sites_containing(described.url)]
        archived_at = export_records([described], request.policy)[0].archived_at
        context = {
            "described": described,
            "archived_at": archived_at.removeprefix(settings.HRAMBA_BASE_URL),
            "groups": [group for group in RecordForm.from_statements(described.statements).groups if group.rows],
            "classes": [statement for statement in described.statements if statement.scheme == UDC],
            "formats": FORMATS.values(),
            "sites": described_resources(sites, request.policy),
            "pages": pages_of(described.resource.site, request.policy).count() if described.is_site else 0,
        }
        response = render(request, "catalogue/record.html", context)
    else:
        message = _("A record is given as: %(names)s.") % {"names": ", ".join(["text/html", *NEGOTIATED])}
        response = refuse(request, message, 406)
    patch_vary_headers(response, ["Accept"])
    return response


@require_safe
def records(request: PortalRequest) -> HttpResponse:
    approved = chosen_resources(request.policy, "approved", request.GET.get("collection", ""))
    page = page_of(request, approved.order_by("-changed_at", "id").values_list("id", flat=True))
    context = {
        "page": page,
        "resources": described_resources(list(page), request.policy),
        "collections": request.policy.collections().filter(outside=False).order_by("title"),
        "formats": [FORMATS[name] for name in EXPORTED],
    }
    return render(request, "catalogue/records.html", context)


@require_safe
def export(request: PortalRequest) -> HttpResponseBase:
    chosen = get_format(request.GET.get("format", "csv"), EXPORTED)
    filters = {name: request.GET.get(name, "") for name in ("state", "collection", "kind")}
    exported = all_export_records(chosen_resources(request.policy, **filters), request.policy)
    EXPORTS.spend(client_key(request))
    return download(f"records.{chosen.extension}", chosen.write(exported), chosen.content_type)
