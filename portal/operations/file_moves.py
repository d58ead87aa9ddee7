"""Moving an archive file between collections, which is how a mistaken publication is undone."""

from collections.abc import Sequence

from django.db.models import Count
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.audit_log import log
from ingest.archive.deposits import file_state
from ingest.archive.memberships import captures_held, set_collections
from ingest.archive.models import ArchiveFile, Collection, Rule
from ingest.exceptions import Refusal
from portal.common.collection_fields import SNAPSHOT_COLLECTIONS


def check_movable(file: ArchiveFile) -> None:
    state = file_state(file.sha256) or {}
    is_snapshot = file.collections.filter(name__in=SNAPSHOT_COLLECTIONS).exists()
    if is_snapshot or file.path.startswith("archive/snapshots/") or state.get("owner"):
        raise Refusal(_("A snapshot's file is not moved. Make its link private, or withdraw it."))
    if not (state and file.complete):
        raise Refusal(_("The file is being read or removed. Try again when that is done."))


def captures_published(file: ArchiveFile, collections: Sequence[Collection]) -> int:
    """Count the closed captures that a move may open: by joining a public collection, or leaving one with a rule."""
    before, after = set(file.collections.all()), set(collections)
    changed = [collection.name for collection in before ^ after]
    has_rule = Rule.objects.filter(scope=Rule.Scope.COLLECTION, target__in=changed).exists()
    if not any(collection.published for collection in (after if has_rule else after - before)):
        return 0
    held = captures_held(file).filter(owner=None)
    return held.count() - Policy.load().captures(readable=True).filter(id__in=held.values("id")).count()


def move_file(file: ArchiveFile, collections: Sequence[Collection], *, by: str = "") -> None:
    """Put a file in exactly these collections."""
    check_movable(file)
    if not collections:
        raise Refusal(_("A file is always in at least one collection."))
    for collection in collections:
        if collection.outside or collection.name in SNAPSHOT_COLLECTIONS:
            message = _("The collection “%(name)s” holds another kind of material. Name a new one.")
            raise Refusal(message % {"name": collection.name})
    before, after = (sorted({row.name for row in rows}) for rows in (file.collections.all(), collections))
    if before != after:
        set_collections(file, set(collections), by=by)
        log("file moved", by=by, name=file.name, sha256=file.sha256, before=", ".join(before), after=", ".join(after))


def public_elsewhere(file: ArchiveFile) -> list[tuple[Collection, int]]:
    """Return the other collections in which the public sees captures of this file, through other files, with counts."""
    seen = Policy.load().captures().filter(id__in=captures_held(file).values("id"))
    counts = dict(seen.values_list("memberships__collection").annotate(Count("id")))
    others = Collection.objects.filter(id__in=counts, published=True).exclude(files=file).order_by("name")
    return [(collection, counts[collection.id]) for collection in others]
