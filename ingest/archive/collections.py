"""Finding, making and releasing collections."""

import re
import unicodedata

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.log import log
from ingest.archive.models import Collection, Resource
from ingest.refusal import Refusal

MAX_NAME = 100
DEFAULT_COLLECTION = "main"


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
    collection, _made = Collection.objects.get_or_create(
        name=name, defaults={"title": title.strip(), "published": published, "outside": outside}
    )
    if collection.outside != outside:
        raise Refusal(_("The collection “%(name)s” holds another kind of material. Name a new one.") % {"name": name})
    if collection.published and not published:
        raise Refusal(
            _("The collection “%(name)s” is already public. Name a new one for unpublished material.") % {"name": name}
        )
    return collection


@transaction.atomic
def publish(collection: Collection, published: bool = True, *, by: str = "") -> None:
    """Release a collection to the public, or take it back."""
    if collection.published == published:
        return
    collection.published = published
    collection.save(update_fields=["published"])
    held = Q(documents__captures__collections=collection) | Q(documents__outside_collection=collection)
    Resource.objects.filter(id__in=Resource.objects.filter(held).values("id")).update(changed_at=timezone.now())
    log("collection published" if published else "collection unpublished", by=by, collection=collection.name)
