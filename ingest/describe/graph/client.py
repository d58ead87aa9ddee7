"""The client of the RDF store's process."""

import json
from contextlib import suppress
from dataclasses import asdict
from http import HTTPStatus

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from ingest.archive.record_changes import RDF
from ingest.describe.graph.models import GraphUpdate
from ingest.describe.graph.protocol import SparqlRequest, SparqlResponse, address_file, authorization_header
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.health import HealthCheck
from ingest.jobs.outbox import pending
from ingest.pipeline.enrichment.registry import CONSUMER as ENRICHMENT

SECONDS_TO_SPARE = 10
"""Added to a query's time limit, since the store may be restarting or applying an access rule."""

FEEDING_CONSUMERS = (ENRICHMENT, RDF)
"""The outbox consumers whose rows become graphs."""


def run_query(request: SparqlRequest) -> SparqlResponse:
    import httpx

    request.check()
    headers = {"Authorization": authorization_header(), "Accept-Language": translation.get_language() or "en"}
    seconds = settings.HRAMBA_SPARQL_SECONDS + SECONDS_TO_SPARE
    with suppress(httpx.HTTPError, httpx.InvalidURL, FileNotFoundError):
        address = settings.HRAMBA_RDF_URL or address_file().read_text()
        # The store speaks plain HTTP, and loading the authorities' certificates would take longer than most queries.
        with httpx.Client(trust_env=False, verify=address.startswith("https:"), timeout=seconds) as client:
            reply = client.post(address, content=json.dumps(asdict(request)), headers=headers)
        if reply.status_code == HTTPStatus.OK:
            return SparqlResponse(reply.headers["Content-Type"], reply.content)
        if reply.status_code == HTTPStatus.BAD_REQUEST:
            raise Refusal(reply.text)
        if reply.status_code in (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.FORBIDDEN):
            raise Unavailable(reply.text)
    raise Unavailable(_("The RDF store does not answer. It may be starting: try again in a moment."))


def pending_changes() -> int:
    """Return the number of changes on their way to the store."""
    return sum(pending(name).count() for name in FEEDING_CONSUMERS) + GraphUpdate.objects.count()


def check() -> HealthCheck:
    try:
        run_query(SparqlRequest("ASK {}"))
    except Refusal as refusal:
        remedy = _("`hramba serve` runs it, or `hramba rdf` at HRAMBA_RDF_URL.")
        return HealthCheck(_("RDF store"), False, f"{refusal} {remedy}", optional=not settings.HRAMBA_RDF_URL)
    return HealthCheck(_("RDF store"), True, _("Changes waiting: %d") % pending_changes())
