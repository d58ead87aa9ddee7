"""Row locks on resources, so that two workers never publish different states of one record."""

from collections.abc import Callable, Iterable

from django.db import transaction

from ingest.archive.models import Document, Resource
from ingest.bulk import batched

LOCKED_AT_ONCE = 250
"""On SQLite the lock is the whole database's, so it must be brief."""


def resources_named(keys: list[str]) -> list[Resource]:
    """Return the resources that outbox keys name, by their own ids or by those of their documents."""
    of_documents = Document.objects.filter(id__in=keys).values_list("resource_id", flat=True)
    return list(Resource.objects.filter(id__in={*keys, *of_documents}).order_by("id"))


def while_locked(resources: Iterable[Resource], work: Callable[[list[Resource]], None]) -> None:
    """Call `work` with the resources, some at a time and freshly read, in a transaction that has locked them.

    Whoever locks a resource later also reads and writes later, so the newest state wins. A worker waits for a lock
    only while it holds no other, so it cannot deadlock.
    """
    for batch in batched((resource.id for resource in resources), LOCKED_AT_ONCE):
        left = set(batch)
        while left:
            with transaction.atomic():
                locked = list(Resource.objects.filter(id__in=left).select_for_update(no_key=True, skip_locked=True))
                if locked := locked or list(Resource.objects.filter(id=left.pop()).select_for_update(no_key=True)):
                    work(locked)
            left -= {resource.id for resource in locked}
