"""Finding, creating, describing and publishing collections. Each change goes through the ledger."""

import re
import unicodedata

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import ledger
from ingest.archive.audit_log import log
from ingest.archive.ledger import EntryKind, State
from ingest.archive.models import Collection, Resource
from ingest.exceptions import Refusal

MAX_NAME = 100
DEFAULT_COLLECTION = "main"
DEFAULT_UNPUBLISHED = "unpublished"
DESCRIBED = ("title", "description", "language")


def name_of(title: str) -> str:
    """Make a name from a title: `volitve-2022` from `Volitve 2022`."""
    letters = unicodedata.normalize("NFKD", title.casefold().replace("đ", "d"))
    return "-".join(re.findall(r"\w+", "".join(letter for letter in letters if not unicodedata.combining(letter))))


def find_collection(text: str) -> Collection | None:
    """Find a collection by its name, or by its present title. Raises `Refusal` if the text fits several."""
    name, rows = name_of(text), Collection.objects.values_list("id", "name", "title")
    fitting = {own: pk for pk, own, title in rows if name in (own, name_of(title))}
    if text in fitting:
        return Collection.objects.get(id=fitting[text])
    if len(fitting) > 1:
        message = _("“%(text)s” fits several collections. Give one of their names: %(names)s.")
        raise Refusal(message % {"text": text[:MAX_NAME], "names": ", ".join(sorted(fitting))})
    return Collection.objects.filter(id__in=fitting.values()).first()


def existing_collection(text: str) -> Collection:
    collection = find_collection(text)
    if collection is None:
        raise Refusal(_("There is no collection “%(name)s”.") % {"name": text[:MAX_NAME]})
    return collection


def ensure_collection(title: str, *, published: bool = True, outside: bool = False) -> Collection:
    """Get or create a collection. An existing unpublished one stays unpublished. Never call it in a transaction."""
    with ledger.locked():
        collection = find_collection(title) or _new_collection(title, published, outside)
        named = {"name": collection.name}
        if collection.outside != outside:
            raise Refusal(_("The collection “%(name)s” holds another kind of material. Name a new one.") % named)
        if collection.published and not published:
            message = _("The collection “%(name)s” is already public. Name a new one for unpublished material.")
            raise Refusal(message % named)
        _write(collection, "")
        return Collection.objects.get(name=collection.name)


def describe(collection: Collection, *, by: str = "", **changes: str) -> None:
    """Change some of the collection's `DESCRIBED` fields."""
    with ledger.locked():
        collection.refresh_from_db()
        others = Collection.objects.exclude(id=collection.id).values_list("name", "title")
        if "title" in changes and any(name_of(changes["title"]) in (name, name_of(title)) for name, title in others):
            raise Refusal(_("Another collection is called “%(title)s”.") % {"title": changes["title"]})
        _write(collection, by, **changes)


def publish(collection: Collection, published: bool = True, *, by: str = "") -> None:
    """Release a collection to the public, or take it back."""
    with ledger.locked():
        collection.refresh_from_db()
        _write(collection, by, published=published)


def as_state(collection: Collection) -> State:
    return {name: getattr(collection, name) for name in (*DESCRIBED, "published", "outside")}


def apply_state(name: str, state: State | None, by: str) -> bool:
    """Apply a collection's ledger entry. A removed collection is closed at once, and emptied by recovery."""
    if state is None:
        return not Collection.objects.filter(name=name).update(published=False)
    collection, _is_new = Collection.objects.get_or_create(name=name, defaults=state)
    Collection.objects.filter(id=collection.id).update(**state)
    if any(getattr(collection, field) != state[field] for field in DESCRIBED):
        log("collection described", by=by, collection=name, title=state["title"])
    if collection.published != (published := state["published"]):
        held = Q(documents__captures__collections=collection) | Q(documents__outside_collection=collection)
        Resource.objects.filter(id__in=Resource.objects.filter(held).values("id")).update(changed_at=timezone.now())
        log("collection published" if published else "collection unpublished", by=by, collection=name)
    return True


def _new_collection(title: str, published: bool, outside: bool) -> Collection:
    name = name_of(title)
    if not name or max(len(title), len(name)) > MAX_NAME or not title.isprintable():
        message = _("A collection's name needs a letter or digit, and can have at most %(limit)d characters.")
        raise Refusal(message % {"limit": MAX_NAME})
    # The default collection is born public, so that asking for an unpublished one never closes it by the way.
    return Collection(
        name=name, title=title.strip(), outside=outside, published=published or name == DEFAULT_COLLECTION
    )


def _write(collection: Collection, by: str, **changes: object) -> None:
    ledger.write(EntryKind.COLLECTION, {collection.name: as_state(collection) | changes}, by=by)
    if collection.pk:
        collection.refresh_from_db()
