"""Actions on origins: register one, harvest it, and queue its items for review."""

from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import ANY_LIBRARIAN, Policy
from ingest.archive.audit_log import log
from ingest.archive.collections import ensure_collection
from ingest.archive.models import Collection
from ingest.archive.storage import readable_name
from ingest.describe.external.models import Origin
from ingest.describe.external.synchroniser import SyncResult
from ingest.describe.records.review_queue import add_to_queue
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.jobs.models import Job
from ingest.jobs.runner import RunningJob, enqueue, enqueue_once
from ingest.preservation.file_removal import Removal, remove
from ingest.warc.urls import typed_url

MAX_SET = 500
OAI_ARGUMENTS = ("verb", "metadataPrefix", "set", "from", "until", "identifier", "resumptionToken")


def oai_origin(url: str, collection: str, set_name: str = "") -> Origin:
    """Get or create an OAI-PMH origin. `url` may be a whole request, as copied from a browser."""
    base, _mark, query = typed_url(url).partition("?")
    arguments = dict(parse_qsl(query))
    set_name = set_name.strip() or arguments.get("set", "")
    if len(set_name) > MAX_SET or not set_name.isprintable():
        raise Refusal(_("A set's name can have at most %(limit)d printable characters.") % {"limit": MAX_SET})
    own = urlencode({name: value for name, value in arguments.items() if name not in OAI_ARGUMENTS})
    return _origin(collection, kind=Origin.Kind.OAI, address=f"{base}?{own}" if own else base, set=set_name)


def path_origin(path: Path, collection: str, base_url: str = "") -> Origin:
    """Get or create the origin for a folder or a JSON Lines file."""
    name = readable_name(str(path))
    if not (path.is_dir() or path.is_file()) or name != str(path):
        raise Refusal(_("There is no folder or file “%(name)s”.") % {"name": name[:300]})
    base_url = base_url and typed_url(base_url)
    kind = Origin.Kind.FOLDER if path.is_dir() else Origin.Kind.LINES
    origin = _origin(collection, kind=kind, address=str(path.resolve()))
    if base_url:
        origin.base_url = base_url
        origin.save(update_fields=["base_url"])
    return origin


def start_harvest(origin: Origin, by: User) -> Job:
    return enqueue("outside-harvest", owner=by, origin=origin.id)


def harvest_job(job: RunningJob, origin: int) -> dict[str, Any]:
    from ingest.describe.external import folder_source, jsonl_source, oai_source  # Their parsers are slow to import.

    readers = {
        "oai": oai_source.harvest_repository,
        "folder": folder_source.read_folder,
        "lines": jsonl_source.read_lines,
    }
    result = SyncResult()
    with lock(f"outside-{origin}"):
        if found := Origin.objects.filter(id=origin).select_related("collection").first():
            try:
                readers[found.kind](found, result, job.report)
            except Refusal:
                _forget_if_unused(found)
                raise
            Origin.objects.filter(id=origin).update(harvested_at=timezone.now())
            if result.deleted:
                log("outside items deleted", collection=found.collection.name, items=result.deleted)
    return asdict(result)


def harvest_daily(job: RunningJob) -> None:
    for origin in Origin.objects.filter(kind=Origin.Kind.OAI).values_list("id", flat=True):
        enqueue_once("outside-harvest", origin=origin)


def queue_for_review(collection: Collection) -> int:
    """Put a collection's items in the review queue, and return how many were added."""
    resources = collection.items.order_by("resource_id").values_list("resource_id", flat=True).distinct()
    return add_to_queue(list(resources), Policy.load(ANY_LIBRARIAN))


def _origin(collection: str, **facts: str) -> Origin:
    named = ensure_collection(collection, outside=True)
    return named.origins.filter(**facts).first() or named.origins.create(**facts)


def _forget_if_unused(origin: Origin) -> None:
    """Delete an origin that never gave anything, so that a mistyped address is not listed or harvested daily."""
    if not origin.harvested_at and not origin.items.exists():
        origin.delete()
        for unused in Collection.objects.filter(id=origin.collection_id, origins=None, items=None):
            remove(Removal([], unused))
