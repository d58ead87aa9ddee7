"""Published lists as ledger entries. Each also gives its author the list back, if the database has lost it."""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from ingest.access.viewers import recovered_account
from ingest.archive.ledger import State
from perma.lists.listings import published_places
from perma.models import Link, ListEntry, OwnCitation, Publication, SourceList

CORRECTED = ("title", "authors", "issued")


def apply_publication(code: str, state: State, by: str) -> bool:
    publication = Publication.objects.filter(code=code).first() or Publication(code=code)
    published_at = datetime.fromisoformat(state["published_at"]) if state["published_at"] else None
    is_news = published_at is not None and published_at != publication.published_at
    # A list's id differs between databases, but its author and its time do not.
    identity = {"author": recovered_account(state["author"]), "created_at": datetime.fromisoformat(state["created_at"])}
    source_list = publication.source_list or SourceList.objects.filter(**identity, publication=None).first()
    if is_news:
        source_list = source_list or SourceList(**identity, paper_date=state["paper_date"])
        source_list.name, source_list.description = state["name"], state["description"]
        source_list.save()
    publication.source_list, publication.published_at = source_list, published_at
    for name in ("name", "description", "entries", "withdrawal"):
        setattr(publication, name, state[name])
    publication.check_due_at = (publication.check_due_at or timezone.now()) if publication.is_open else None
    publication.save()
    if is_news and source_list and published_at:
        _restore_entries(source_list, publication)
        _restore_corrections(source_list, publication, published_at)
    return True


def _restore_entries(source_list: SourceList, publication: Publication) -> None:
    """Bring the author's entries up to the published ones. In the database that published them, nothing differs."""
    places = {UUID(key): place for key, place in published_places(publication).items()}
    urls = dict(Link.objects.filter(code__in={place.code for place in places.values()}).values_list("code", "url"))
    places = {key: place for key, place in places.items() if place.code in urls}
    known = {entry.key: entry for entry in source_list.entries.all()}
    last = max((entry.position for entry in known.values()), default=0)
    positions = sorted(known[key].position if key in known else last + at for at, key in enumerate(places, 1))
    lost = []
    for position, (key, place) in zip(positions, places.items(), strict=True):
        values = {"position": position, "link_id": place.code, "pinpoint": place.pinpoint, "quote": place.quote}
        if key not in known:
            lost.append(ListEntry(source_list=source_list, key=key, url=urls[place.code], **values))
        elif any(getattr(known[key], name) != value for name, value in values.items()):
            ListEntry.objects.filter(id=known[key].id).update(**values)
    ListEntry.objects.bulk_create(lost)


def _restore_corrections(source_list: SourceList, publication: Publication, published_at: datetime) -> None:
    places = {place.code: place for place in published_places(publication).values()}
    known = {own.link_id: own for own in OwnCitation.objects.filter(user=source_list.author_id, link__in=places)}
    authors = dict(Link.objects.filter(code__in=places).values_list("code", "author"))
    for code in authors:
        own = known.get(code) or OwnCitation(user_id=source_list.author_id, link_id=code)
        values = {name: getattr(places[code], name) for name in CORRECTED}
        differs = any(getattr(own, name) != value for name, value in values.items())
        if differs and (own.corrected_at is None or own.corrected_at < published_at):
            OwnCitation.objects.update_or_create(
                user_id=own.user_id, link_id=code, defaults=values | {"corrected_at": published_at}
            )
        elif own.pk is None and authors[code] != source_list.author_id:
            own.save()
