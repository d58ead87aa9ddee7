"""The six verbs. Harvesters are the public, whoever is signed in."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.models import Min
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone
from lxml import etree
from lxml.builder import ElementMaker

from ingest.access import PUBLIC, Policy
from ingest.describe.formats import dublin_core, marc
from ingest.describe.formats.dublin_core import SCHEMA_LOCATION, XSI
from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.formats.marc21 import marc21
from ingest.describe.records import oai_headers
from ingest.describe.records.described_resources import described_resources, listed_resources
from ingest.describe.records.models import OaiHeader
from ingest.metadata.statements import Element, Source, Statement
from ingest.metadata.strings import tidy
from ingest.warc.urls import host_of
from portal.catalogue.export_records import export_records
from portal.catalogue.oai.arguments import OaiError, ResumptionToken, checked, period

OAI = "http://www.openarchives.org/OAI/2.0/"
IDENTIFIERS = f"{OAI}oai-identifier"
PAGE_SIZE = 100
E = ElementMaker(namespace=OAI, nsmap={None: OAI, "xsi": XSI})
PREFIXES: dict[str, tuple[str, str, Callable[[ExportRecord], Any]]] = {
    "oai_dc": (dublin_core.OAI_DC_SCHEMA, dublin_core.OAI_DC, dublin_core.oai_dc),
    "marc21": (marc.MARCXML_SCHEMA, marc.MARCXML, lambda entry: marc.xml_of(marc21(entry))),
}
Arguments = dict[str, str]


def reply_to(data: QueryDict) -> bytes:
    # Taken first: a harvester asks next for what changed from this moment on.
    now, arguments = timezone.now(), {}
    try:
        arguments = checked(data)
        body = E(arguments["verb"], *ANSWERS[arguments["verb"]](arguments))
    except OaiError as error:
        body = E.error(str(error), code=error.code)
    echoed = {name: tidy(value) for name, value in arguments.items()}
    root = E("OAI-PMH", E.responseDate(_stamp(now)), E.request(_base_url(), echoed), body)
    root.set(SCHEMA_LOCATION, f"{OAI} {OAI}OAI-PMH.xsd")
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))


def identify(arguments: Arguments) -> Iterator[Any]:
    oai_headers.bring_up_to_date()
    email = re.search(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", settings.HRAMBA_CONTACT)
    yield E.repositoryName(tidy(settings.HRAMBA_NAME))
    yield E.baseURL(_base_url())
    yield E.protocolVersion("2.0")
    yield E.adminEmail(email[0] if email else f"webmaster@{_repository()}")
    yield E.earliestDatestamp(_stamp(OaiHeader.objects.aggregate(first=Min("datestamp"))["first"] or timezone.now()))
    yield E.deletedRecord("persistent")
    yield E.granularity("YYYY-MM-DDThh:mm:ssZ")
    part = ElementMaker(namespace=IDENTIFIERS, nsmap={None: IDENTIFIERS})
    scheme = part.scheme("oai"), part.repositoryIdentifier(_repository()), part.delimiter(":")
    location = {SCHEMA_LOCATION: f"{IDENTIFIERS} {IDENTIFIERS}.xsd"}
    yield E.description(part("oai-identifier", location, *scheme, part.sampleIdentifier(_identifier("0" * 20))))


def list_metadata_formats(arguments: Arguments) -> Iterator[Any]:
    if "identifier" in arguments:
        _listing(arguments["identifier"])
    for prefix, (schema, namespace, _write) in PREFIXES.items():
        yield E.metadataFormat(E.metadataPrefix(prefix), E.schema(schema), E.metadataNamespace(namespace))


def list_sets(arguments: Arguments) -> Iterator[Any]:
    if "resumptionToken" in arguments:
        raise OaiError("badResumptionToken", "The list of sets is always given whole.")
    names = {oai_headers.APPROVED: "Approved by a librarian", oai_headers.DRAFT: "Drafts, not yet approved"}
    for collection in Policy.load(PUBLIC).collections().filter(outside=False).order_by("name"):
        names[oai_headers.set_of(collection.name)] = tidy(collection.title)
    return (E.set(E.setSpec(spec), E.setName(name)) for spec, name in names.items())


def get_record(arguments: Arguments) -> Iterator[Any]:
    _check_prefix(arguments)
    return _records([_listing(arguments["identifier"])], arguments["metadataPrefix"])


def list_items(arguments: Arguments) -> Iterator[Any]:
    place = ResumptionToken.of(arguments)
    asked = place.arguments
    _check_prefix(asked)
    if not place.after:
        oai_headers.bring_up_to_date()
    since, until = period(asked)
    conditions = {"datestamp__gte": since, "datestamp__lte": until, "sets__regex": _in_set(asked.get("set"))}
    matching = OaiHeader.objects.filter(**{name: value for name, value in conditions.items() if value})
    found = list(matching.filter(id__gt=place.after).order_by("id")[: PAGE_SIZE + 1])
    if not found:
        raise OaiError("noRecordsMatch", "No record matches the request.")
    page, goes_on = found[:PAGE_SIZE], len(found) > PAGE_SIZE
    yield from _records(page, asked["metadataPrefix"]) if asked["verb"] == "ListRecords" else _headers(page)
    if goes_on or place.after:
        sent = place.cursor + len(page)
        size = max(place.size or matching.count(), sent + 1) if goes_on else sent
        token = replace(place, after=page[-1].id, cursor=sent, size=size).token() if goes_on else ""
        yield E.resumptionToken(token, completeListSize=str(size), cursor=str(place.cursor))


ANSWERS: dict[str, Callable[[Arguments], Iterator[Any]]] = {
    "Identify": identify,
    "ListMetadataFormats": list_metadata_formats,
    "ListSets": list_sets,
    "GetRecord": get_record,
    "ListIdentifiers": list_items,
    "ListRecords": list_items,
}


def _in_set(spec: str | None) -> str | None:
    return spec and f" {re.escape(spec)} "


def _check_prefix(arguments: Arguments) -> None:
    if arguments["metadataPrefix"] not in PREFIXES:
        raise OaiError("cannotDisseminateFormat", f"The formats are: {', '.join(PREFIXES)}.")


def _listing(identifier: str) -> OaiHeader:
    oai_headers.bring_up_to_date()
    key = identifier.rpartition(":")[2]
    if identifier == _identifier(key) and (listing := OaiHeader.objects.filter(id=key).first()):
        return listing
    raise OaiError("idDoesNotExist", "No record has that identifier.")


def _headers(page: Sequence[OaiHeader]) -> Iterator[Any]:
    """The policy is asked again here and for records, so that a new rule holds before the listings have followed."""
    held = set(
        listed_resources(Policy.load(PUBLIC), outside=False)
        .filter(id__in=[one.id for one in page])
        .values_list("id", flat=True)
    )
    return (_header(one, deleted=one.deleted or one.id not in held) for one in page)


def _records(page: Sequence[OaiHeader], prefix: str) -> Iterator[Any]:
    policy = Policy.load(PUBLIC)
    holdings = described_resources([one.id for one in page if not one.deleted], policy)
    entries = {entry.id: entry for entry in export_records(holdings, policy)}
    for listing in page:
        entry = entries.get(listing.id)
        record = E.record(_header(listing, deleted=entry is None))
        if entry:
            record.append(E.metadata(PREFIXES[prefix][2](entry)))
            if note := marc.draft_note(entry):
                record.append(
                    E.about(
                        dublin_core.oai_dc(ExportRecord("", [Statement(Element.DESCRIPTION, note, Source.CAPTURE)]))
                    )
                )
        yield record


def _header(listing: OaiHeader, *, deleted: bool) -> Any:
    facts = E.identifier(_identifier(listing.id)), E.datestamp(_stamp(listing.datestamp))
    return E.header({"status": "deleted"} if deleted else {}, *facts, *map(E.setSpec, listing.sets.split()))


def _identifier(key: str) -> str:
    return f"oai:{_repository()}:{key}"


def _repository() -> str:
    """The scheme wants a domain name, which an installation at a bare IP address does not have."""
    host = host_of(settings.HRAMBA_BASE_URL)
    return host if re.fullmatch(r"[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*)+", host) else "hramba.localhost"


def _base_url() -> str:
    return f"{settings.HRAMBA_BASE_URL}{reverse('oai')}"


def _stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
