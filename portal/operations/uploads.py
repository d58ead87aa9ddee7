"""Archive files that staff upload through the portal."""

import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import asdict
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive import storage
from ingest.archive.audit_log import log
from ingest.archive.deposits import file_state
from ingest.archive.models import Collection
from ingest.archive.volumes import check_readable
from ingest.exceptions import Refusal
from ingest.jobs.models import Job
from ingest.jobs.runner import enqueue
from ingest.pipeline.intake import IngestOptions


def queue_upload(
    upload: UploadedFile, target: Callable[[], Collection] | None, by: User, *, known: IngestOptions | None = None
) -> Job:
    """Save an upload under `incoming/`, check that it is readable, and queue its ingest.

    `target` gives the collection. It is called only for a readable file, so a refused upload creates none. A file that
    the archive has is ingested with the options `known` instead, if there are any. Without either, it is refused.
    """
    name = re.sub(r"[^\w. -]+", "_", upload.name or "").lstrip(".")[-60:] or "upload"
    path, digest = storage.home() / "incoming" / uuid4().hex / name, hashlib.sha256()
    try:
        with storage.atomic_write(path) as stream:
            for chunk in upload.chunks():
                digest.update(chunk)
                stream.write(chunk)
        check_readable(path)
        if known and file_state(digest.hexdigest()):
            options = known
        elif target:
            options = options_for(target())
        else:
            raise Refusal(_("The archive has no file with this content. Choose a collection for it."))
        with transaction.atomic():
            log("file uploaded", by=by.username, name=name, collection=options.collection)
            return enqueue("ingest", owner=by, paths=[str(path)], intake=asdict(options), uploaded=True)
    except BaseException:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise


def options_for(collection: Collection, *, in_place: bool = False) -> IngestOptions:
    """Return the options of a queued ingest. It never creates the collection."""
    return IngestOptions(collection.name, in_place, existing=True)
