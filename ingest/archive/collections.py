"""Finding, creating and publishing collections. Each has a sidecar, which outlives the database."""

import hashlib
import re
import unicodedata
from pathlib import Path

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import sidecars
from ingest.archive.audit_log import log
from ingest.archive.models import Collection, Resource
from ingest.exceptions import Refusal

MAX_NAME = 100
DEFAULT_COLLECTION = "main"
SIDECAR_FIELDS = ("title", "description", "language", "published")


def name_of(title: str) -> str:
    """Make a name from a title: `volitve-2022` from `Volitve 2022`."""
    letters = unicodedata.normalize("NFKD", title.casefold().replace("đ", "d"))
    return "-".join(re.findall(r"\w+", "".join(letter for letter in letters if not unicodedata.combining(letter))))


def existing_collection(title: str) -> Collection:
    collection = Collection.objects.filter(name=name_of(title)).first()
    if collection is None:
        raise Refusal(_("There is no collection “%(name)s”.") % {"name": title[:MAX_NAME]})
    return collection


def ensure_collection(title: str, *, published: bool = True, outside: bool = False) -> Collection:
    """Get or create a collection. An existing unpublished one stays unpublished."""
    name = name_of(title)
    if not name or max(len(title), len(name)) > MAX_NAME or not title.isprintable():
        raise Refusal(
            _("A collection's name needs a letter or digit, and can have at most %(limit)d characters.")
            % {"limit": MAX_NAME}
        )
    collection = Collection.objects.filter(name=name).first()
    if collection is None:
        described = {"title": title.strip(), "outside": outside} | _read_sidecar(name)
        collection = _get_or_create(name, described | {"published": published and described.get("published", True)})
    if collection.outside != outside:
        raise Refusal(_("The collection “%(name)s” holds another kind of material. Name a new one.") % {"name": name})
    if collection.published and not published:
        raise Refusal(
            _("The collection “%(name)s” is already public. Name a new one for unpublished material.") % {"name": name}
        )
    return collection


def describe(collection: Collection, *, by: str = "") -> None:
    """Save the collection's title, description and language."""
    with sidecars.access_lock(), transaction.atomic():
        collection.save(update_fields=["title", "description", "language"])
        collection.refresh_from_db()
        log("collection described", by=by, collection=collection.name, title=collection.title)
        _write_sidecar(collection)


def publish(collection: Collection, published: bool = True, *, by: str = "") -> None:
    """Release a collection to the public, or take it back."""
    with sidecars.access_lock():
        collection.refresh_from_db()
        _publish(collection, published, by)


def recover_collection(name: str, described: sidecars.Sidecar) -> None:
    """Recreate a lost collection from its own sidecar, or else from `described`, which is from a file's."""
    _get_or_create(name, described | _read_sidecar(name))


def recover_withdrawals() -> None:
    """Unpublish each collection whose sidecar says so. Publishing is left to a librarian."""
    with sidecars.access_lock():
        for collection in Collection.objects.all():
            sidecar = _read_sidecar(collection.name)
            if not sidecar or (sidecar["published"] and not collection.published):
                _write_sidecar(collection)
            elif not sidecar["published"]:
                _publish(collection, False, "")


def delete_sidecar(collection: Collection) -> None:
    _sidecar_path(collection.name).unlink(missing_ok=True)


@transaction.atomic
def _publish(collection: Collection, published: bool, by: str) -> None:
    if collection.published == published:
        return
    collection.published = published
    collection.save(update_fields=["published"])
    held = Q(documents__captures__collections=collection) | Q(documents__outside_collection=collection)
    Resource.objects.filter(id__in=Resource.objects.filter(held).values("id")).update(changed_at=timezone.now())
    log("collection published" if published else "collection unpublished", by=by, collection=collection.name)
    _write_sidecar(collection)


def _get_or_create(name: str, described: sidecars.Sidecar) -> Collection:
    collection, is_new = Collection.objects.get_or_create(name=name, defaults=described)
    if is_new:
        # A request that is rolled back must leave no sidecar.
        transaction.on_commit(lambda: _write_sidecar(collection))
    return collection


def _write_sidecar(collection: Collection) -> None:
    fields = {name: getattr(collection, name) for name in ("name", *SIDECAR_FIELDS)}
    sidecars.write(_sidecar_path(collection.name), fields)


def _read_sidecar(name: str) -> sidecars.Sidecar:
    sidecar = sidecars.read(_sidecar_path(name))
    return {field: sidecar[field] for field in SIDECAR_FIELDS} if sidecar else {}


def _sidecar_path(name: str) -> Path:
    """Name the sidecar by a hash, because a collection's name can be too long for a file name."""
    return sidecars.folder("collections") / f"{hashlib.sha256(name.encode()).hexdigest()[:32]}.json"
