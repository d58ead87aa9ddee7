"""The six OAI-PMH verbs. They always answer with the public's view, whoever is signed in."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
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
from ingest.describe.records.demo_marker import demo_collections
from ingest.describe.records.described_resources import described_resources
from ingest.describe.records.models import OaiHeader
from ingest.metadata.statements import Element, Source, Statement
from ingest.metadata.strings import tidy
from ingest.warc.urls import host_of
from portal.catalogue.export_records import catalogue_records
from portal.catalogue.oai.arguments import OaiError, ResumptionToken, period, validate_arguments

OAI = "http://www.openarchives.org/OAI/2.0/"
IDENTIFIERS = f"{OAI}oai-identifier"
PAGE_SIZE = 100
E = ElementMaker(namespace=OAI, nsmap={None: OAI, "xsi": XSI})
PREFIXES: dict[str, tuple[str, str, Callable[[ExportRecord], Any]]] = {
    "oai_dc": (dublin_core.OAI_DC_SCHEMA, dublin_core.OAI_DC, dublin_core.oai_dc),
    "marc21": (marc.MARCXML_SCHEMA, marc.MARCXML, lambda record: marc.xml_of(marc21(record))),
}
Arguments = dict[str, str]


def reply_to(data: QueryDict) -> bytes:
    # Taken first: a harvester asks next for what changed from this moment on.
    now, arguments = timezone.now(), {}
    try:
        arguments = validate_arguments(data)
        body = E(arguments["verb"], *HANDLERS[arguments["verb"]](arguments))
    except OaiError as error:
        body = E.error(str(error), code=error.code)
    echoed = {name: tidy(value) for name, value in arguments.items()}
    root = E("OAI-PMH", E.responseDate(_datestamp(now)), E.request(_base_url(), echoed), body)
    root.set(SCHEMA_LOCATION, f"{OAI} {OAI}OAI-PMH.xsd")
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))


def identify(arguments: Arguments) -> Iterator[Any]:
    oai_headers.update_before_harvest()
    email = re.search(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", settings.HRAMBA_CONTACT)
    yield E.repositoryName(tidy(settings.HRAMBA_NAME))
    yield E.baseURL(_base_url())
    yield E.protocolVersion("2.0")
    yield E.adminEmail(email[0] if email else f"webmaster@{_repository()}")
    earliest = OaiHeader.objects.aggregate(first=Min("datestamp"))["first"]
    yield E.earliestDatestamp(_datestamp(earliest or timezone.now()))
    yield E.deletedRecord("persistent")
    yield E.granularity("YYYY-MM-DDThh:mm:ssZ")
    part = ElementMaker(namespace=IDENTIFIERS, nsmap={None: IDENTIFIERS})
    scheme = part.scheme("oai"), part.repositoryIdentifier(_repository()), part.delimiter(":")
    location = {SCHEMA_LOCATION: f"{IDENTIFIERS} {IDENTIFIERS}.xsd"}
    yield E.description(part("oai-identifier", location, *scheme, part.sampleIdentifier(_identifier("0" * 20))))


def list_metadata_formats(arguments: Arguments) -> Iterator[Any]:
    if "identifier" in arguments:
        _find_header(arguments["identifier"])
    for prefix, (schema, namespace, _write) in PREFIXES.items():
        yield E.metadataFormat(E.metadataPrefix(prefix), E.schema(schema), E.metadataNamespace(namespace))


def list_sets(arguments: Arguments) -> Iterator[Any]:
    if "resumptionToken" in arguments:
        raise OaiError("badResumptionToken", "The list of sets is always given whole.")
    return (E.set(E.setSpec(spec), E.setName(name)) for spec, name in _offered_sets(Policy.load(PUBLIC)).items())


def get_record(arguments: Arguments) -> Iterator[Any]:
    _check_prefix(arguments)
    return _records([_find_header(arguments["identifier"])], arguments["metadataPrefix"])


def list_items(arguments: Arguments) -> Iterator[Any]:
    token = ResumptionToken.from_arguments(arguments)
    asked = token.arguments
    _check_prefix(asked)
    if not token.after:
        oai_headers.update_before_harvest()
    since, until = period(asked)
    in_set = f" {re.escape(asked['set'])} " if "set" in asked else None
    conditions = {"datestamp__gte": since, "datestamp__lte": until, "sets__regex": in_set}
    matching = OaiHeader.objects.filter(**{name: value for name, value in conditions.items() if value})
    found = list(matching.filter(id__gt=token.after).order_by("id")[: PAGE_SIZE + 1])
    if not found:
        raise OaiError("noRecordsMatch", "No record matches the request.")
    page, has_more = found[:PAGE_SIZE], len(found) > PAGE_SIZE
    yield from _records(page, asked["metadataPrefix"]) if asked["verb"] == "ListRecords" else _headers(page)
    if has_more or token.after:
        sent = token.cursor + len(page)
        size = max(token.size or matching.count(), sent + 1) if has_more else sent
        signed = replace(token, after=page[-1].id, cursor=sent, size=size).sign() if has_more else ""
        yield E.resumptionToken(signed, completeListSize=str(size), cursor=str(token.cursor))


HANDLERS: dict[str, Callable[[Arguments], Iterator[Any]]] = {
    "Identify": identify,
    "ListMetadataFormats": list_metadata_formats,
    "ListSets": list_sets,
    "GetRecord": get_record,
    "ListIdentifiers": list_items,
    "ListRecords": list_items,
}


def _offered_sets(policy: Policy) -> dict[str, str]:
    """Return the sets' names by their `setSpec`."""
    names = {oai_headers.APPROVED: "Approved by a librarian", oai_headers.DRAFT: "Drafts, not yet approved"}
    collections = policy.collections().filter(outside=False).exclude(id__in=demo_collections())
    for name, title in collections.order_by("name").values_list("name", "title"):
        names[oai_headers.set_of(name)] = tidy(title)
    return names


def _check_prefix(arguments: Arguments) -> None:
    if arguments["metadataPrefix"] not in PREFIXES:
        raise OaiError("cannotDisseminateFormat", f"The formats are: {', '.join(PREFIXES)}.")


def _find_header(identifier: str) -> OaiHeader:
    oai_headers.update_before_harvest()
    key = identifier.rpartition(":")[2]
    if identifier == _identifier(key) and (header := OaiHeader.objects.filter(id=key).first()):
        return header
    raise OaiError("idDoesNotExist", "No record has that identifier.")


def _still_harvested(page: Sequence[OaiHeader], policy: Policy) -> list[str]:
    """Return the ids of the records that go out. The policy is asked again: stored headers can lag behind a rule."""
    ids = [header.id for header in page if not header.deleted]
    return list(oai_headers.harvested_resources(policy).filter(id__in=ids).values_list("id", flat=True))


def _headers(page: Sequence[OaiHeader]) -> Iterator[Any]:
    policy = Policy.load(PUBLIC)
    harvested, offered = _still_harvested(page, policy), _offered_sets(policy)
    return (_header(header, offered, deleted=header.id not in harvested) for header in page)


def _records(page: Sequence[OaiHeader], prefix: str) -> Iterator[Any]:
    policy = Policy.load(PUBLIC)
    resources = described_resources(_still_harvested(page, policy), policy)
    by_id = {exported.id: exported for exported in catalogue_records(resources, policy)}
    offered = _offered_sets(policy)
    for header in page:
        exported = by_id.get(header.id)
        record = E.record(_header(header, offered, deleted=exported is None))
        if exported:
            record.append(E.metadata(PREFIXES[prefix][2](exported)))
            if note := marc.draft_note(exported):
                about = ExportRecord("", [Statement(Element.DESCRIPTION, note, Source.CAPTURE)])
                record.append(E.about(dublin_core.oai_dc(about)))
        yield record


def _header(header: OaiHeader, offered: Container[str], *, deleted: bool) -> Any:
    """Write a header. A deleted one keeps the sets that it was harvested in; a live one names no closed collection."""
    sets = [spec for spec in oai_headers.sets_of(header) if deleted or spec in offered]
    facts = E.identifier(_identifier(header.id)), E.datestamp(_datestamp(header.datestamp))
    return E.header({"status": "deleted"} if deleted else {}, *facts, *map(E.setSpec, sets))


def _identifier(key: str) -> str:
    return f"oai:{_repository()}:{key}"


def _repository() -> str:
    """Return the repository's identifier. It must be a domain name, so a bare IP address gets a stand-in."""
    host = host_of(settings.HRAMBA_BASE_URL)
    return host if re.fullmatch(r"[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*)+", host) else "hramba.localhost"


def _base_url() -> str:
    return f"{settings.HRAMBA_BASE_URL}{reverse('oai')}"


def _datestamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
