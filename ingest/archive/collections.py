"""Finding, making and releasing collections. Each has a note, which outlives the database."""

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
NOTED = ("title", "description", "language", "published")


def name_of(title: str) -> str:
    """`volitve-2022` for `Volitve 2022`."""
    letters = unicodedata.normalize("NFKD", title.casefold().replace("đ", "d"))
    return "-".join(re.findall(r"\w+", "".join(letter for letter in letters if not unicodedata.combining(letter))))


def existing_collection(title: str) -> Collection:
    collection = Collection.objects.filter(name=name_of(title)).first()
    if collection is None:
        raise Refusal(_("There is no collection “%(name)s”.") % {"name": title[:MAX_NAME]})
    return collection


def collection_named(title: str, *, published: bool = True, outside: bool = False) -> Collection:
    """The collection of this name, made if need be. Asking for a published one never releases one that is not."""
    name = name_of(title)
    if not name or max(len(title), len(name)) > MAX_NAME or not title.isprintable():
        raise Refusal(
            _("A collection's name needs a letter or digit, and can have at most %(limit)d characters.")
            % {"limit": MAX_NAME}
        )
    collection = Collection.objects.filter(name=name).first()
    if collection is None:
        described = {"title": title.strip(), "outside": outside} | _noted(name)
        collection = _made(name, described | {"published": published and described.get("published", True)})
    if collection.outside != outside:
        raise Refusal(_("The collection “%(name)s” holds another kind of material. Name a new one.") % {"name": name})
    if collection.published and not published:
        raise Refusal(
            _("The collection “%(name)s” is already public. Name a new one for unpublished material.") % {"name": name}
        )
    return collection


def describe(collection: Collection, *, by: str = "") -> None:
    """Keep the title, description and language that it has been given."""
    with sidecars.access_lock(), transaction.atomic():
        collection.save(update_fields=["title", "description", "language"])
        collection.refresh_from_db()
        log("collection described", by=by, collection=collection.name, title=collection.title)
        _write_note(collection)


def publish(collection: Collection, published: bool = True, *, by: str = "") -> None:
    """Release a collection to the public, or take it back."""
    with sidecars.access_lock():
        collection.refresh_from_db()
        _publish(collection, published, by)


def recover_collection(name: str, described: sidecars.Note) -> None:
    """Make one that the database lacks, from its own note or else as a file's note describes it."""
    _made(name, described | _noted(name))


def recover_withdrawals() -> None:
    """Withdraw each collection whose note says so. None is released: that is left to a librarian."""
    with sidecars.access_lock():
        for collection in Collection.objects.all():
            noted = _noted(collection.name)
            if not noted or (noted["published"] and not collection.published):
                _write_note(collection)
            elif not noted["published"]:
                _publish(collection, False, "")


def forget_note(collection: Collection) -> None:
    _note_path(collection.name).unlink(missing_ok=True)


@transaction.atomic
def _publish(collection: Collection, published: bool, by: str) -> None:
    if collection.published == published:
        return
    collection.published = published
    collection.save(update_fields=["published"])
    held = Q(documents__captures__collections=collection) | Q(documents__outside_collection=collection)
    Resource.objects.filter(id__in=Resource.objects.filter(held).values("id")).update(changed_at=timezone.now())
    log("collection published" if published else "collection unpublished", by=by, collection=collection.name)
    _write_note(collection)


def _made(name: str, described: sidecars.Note) -> Collection:
    collection, is_new = Collection.objects.get_or_create(name=name, defaults=described)
    if is_new:
        # The transaction of a request that is refused after all must leave no note.
        transaction.on_commit(lambda: _write_note(collection))
    return collection


def _write_note(collection: Collection) -> None:
    sidecars.write(_note_path(collection.name), {name: getattr(collection, name) for name in ("name", *NOTED)})


def _noted(name: str) -> sidecars.Note:
    note = sidecars.read(_note_path(name))
    return {field: note[field] for field in NOTED} if note else {}


def _note_path(name: str) -> Path:
    """A name can have more bytes than a file's may."""
    return sidecars.folder("collections") / f"{hashlib.sha256(name.encode()).hexdigest()[:32]}.json"
