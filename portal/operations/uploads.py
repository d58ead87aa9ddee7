"""Archive files that staff upload through the portal."""

import re
from dataclasses import asdict
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from ingest.archive import storage
from ingest.archive.audit_log import log
from ingest.archive.collections import ensure_collection
from ingest.archive.volumes import check_readable
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from ingest.jobs.runner import enqueue
from ingest.pipeline.intake import IngestOptions


def queue_upload(upload: UploadedFile, options: IngestOptions, by: User) -> Job:
    """Save an upload under `incoming/`, check that it is readable, and queue its ingest."""
    name = re.sub(r"[^\w. -]+", "_", upload.name or "").lstrip(".")[-60:] or "upload"
    path = storage.home() / "incoming" / uuid4().hex / name
    with storage.atomic_write(path) as stream:
        stream.writelines(upload.chunks())
    try:
        check_readable(path)
        collection = ensure_collection(options.collection, published=not options.unpublished)
    except Refusal:
        path.unlink()
        path.parent.rmdir()
        raise
    log("file uploaded", by=by.username, name=name, collection=collection.name)
    return enqueue("ingest", owner=by, paths=[str(path)], intake=asdict(options), uploaded=True)
