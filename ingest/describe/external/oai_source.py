"""An OAI-PMH 2.0 harvester of Dublin Core: a full harvest first, then incremental ones."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from django.utils import timezone
from django.utils.translation import gettext as _
from lxml import etree

from ingest.collect.fetch.client import MIB, fetch
from ingest.describe.external.descriptions import described
from ingest.describe.external.models import Origin
from ingest.describe.external.synchroniser import SourceItem, SyncResult, sync_items
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element
from ingest.progress import Report
from ingest.text.charsets import decode
from ingest.warc.timestamps import parse_record_date

SECONDS, MAX_ANSWER = 120, 64 * MIB
TRIES, USUAL_WAIT, LONGEST_WAIT = 6, 10, 600
MAX_EMPTY_PAGES = 1000
NOT_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(0*([0-8]|1[124-9]|2[0-9]|3[01])|x0*([0-8bcef]|1[0-9a-f]));",
    re.IGNORECASE,
)


class _TokenExpired(Refusal):
    pass


def harvest_repository(origin: Origin, result: SyncResult, report: Report) -> None:
    """Harvest a repository. Each page is stored with its resumption token, so an interrupted harvest resumes."""
    try:
        _harvest_pages(origin, result, report)
    except _TokenExpired:
        origin.token = ""
        _harvest_pages(origin, result, report)


def _harvest_pages(origin: Origin, result: SyncResult, report: Report) -> None:
    tokens, empty = set[str](), 0
    while True:
        answer = _list_records(origin)
        if not origin.token:
            origin.began = (parse_record_date(answer.findtext("{*}responseDate") or "") or timezone.now()).date()
        records, token = answer.findall("{*}ListRecords/{*}record"), answer.find("{*}ListRecords/{*}resumptionToken")
        size = "" if token is None else token.get("completeListSize", "")
        sync_items(origin, _source_items(origin, records, result), result, lambda: None)
        report(result.seen, int(size) if re.fullmatch("[0-9]{1,12}", size) else 0)
        origin.token = "" if token is None else (token.text or "").strip()
        if not origin.token:
            break
        empty = 0 if records else empty + 1
        if origin.token in tokens or empty > MAX_EMPTY_PAGES:
            raise Refusal(_("The repository's list goes round in a circle."))
        tokens.add(origin.token)
        origin.save(update_fields=["token", "began"])
    origin.since = origin.began
    origin.save(update_fields=["token", "began", "since"])


def _list_records(origin: Origin) -> Any:
    # Every repository must support day granularity. Records that it sends twice are skipped by their fingerprint.
    first = {"metadataPrefix": "oai_dc", "from": str(origin.since or ""), "set": origin.set}
    first = {name: value for name, value in first.items() if value}
    asked = {"resumptionToken": origin.token} if origin.token else first
    answer = _parsed(_fetch_with_retries(_request(origin, verb="ListRecords", **asked)))
    for error in answer.findall("{*}error"):
        code = error.get("code", "")
        if code == "noRecordsMatch":
            return answer
        message = _("The repository refuses the request: %(cause)s") % {"cause": f"{code} {error.text or ''}"[:300]}
        raise (_TokenExpired if origin.token and code in ("badResumptionToken", "badArgument") else Refusal)(message)
    if answer.find("{*}ListRecords") is None:
        raise _not_oai()
    return answer


def _request(origin: Origin, **arguments: object) -> str:
    return f"{origin.address}{'&' if '?' in origin.address else '?'}{urlencode(arguments)}"


def _fetch_with_retries(url: str) -> bytes:
    for tries_left in reversed(range(TRIES)):
        fetched = fetch(url, seconds=SECONDS, max_bytes=MAX_ANSWER)
        if fetched.status not in (429, 503):
            break
        wait = _seconds(fetched.answer.header("Retry-After").strip())
        if not tries_left or wait > LONGEST_WAIT:
            raise Refusal(_("The repository is busy. The next harvest goes on from where this one stopped."))
        time.sleep(wait)
    # Some repositories give the protocol's own errors an HTTP status too.
    if fetched.status != 200 and b"OAI-PMH" not in fetched.body[:2000]:
        raise Refusal(_("The repository answers with HTTP status %(status)d.") % {"status": fetched.status})
    return fetched.body


def _seconds(retry_after: str) -> float:
    if re.fullmatch("[0-9]{1,12}", retry_after):
        return int(retry_after)
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(retry_after) - timezone.now()).total_seconds())
    return USUAL_WAIT


def _parsed(body: bytes) -> Any:
    """Parse a response. Control characters and invalid bytes, common in catalogues, are replaced; a cut is refused."""
    text = NOT_IN_XML.sub(" ", decode(body))
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(text.strip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        if "OAI-PMH" not in text[:2000]:
            raise _not_oai() from None
        raise Refusal(_("The repository's answer is not well-formed XML: %(cause)s") % {"cause": error.msg}) from None


def _not_oai() -> Refusal:
    return Refusal(_("The address does not answer in OAI-PMH. Give the repository's base URL."))


def _source_items(origin: Origin, records: list[Any], result: SyncResult) -> Iterator[SourceItem]:
    for record in records:
        identifier = (record.findtext("{*}header/{*}identifier") or "").strip()
        if not identifier:
            result.fail("", _("A record has no identifier."))
        elif record.find("{*}header").get("status") == "deleted":
            yield SourceItem(identifier)
        else:
            values = defaultdict(list)
            for node in record.iterfind("{*}metadata/*/*"):
                if (name := node.tag.rpartition("}")[2]) in Element.values:
                    values[Element(name)].append("".join(node.itertext()))
            own = _request(origin, verb="GetRecord", metadataPrefix="oai_dc", identifier=identifier[:1000])
            yield described(identifier, values, fallback_url=own)
