"""Publishing a list. Readers see it as it was last published, so no later edit opens anything by the way."""

import hashlib
import json
from dataclasses import asdict, dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive import ledger
from ingest.archive.audit_log import log
from ingest.archive.ledger import EntryKind, State
from ingest.exceptions import Refusal
from perma.links import text_input
from perma.links.actions import MAX_REASON
from perma.links.codes import read_code
from perma.links.lookup import unused_code
from perma.lists.listings import places_of, public_sources, published_places
from perma.lists.rows import ListRow, rows_of
from perma.lists.sources import CitedPlace
from perma.models import Publication, SourceList


@dataclass(frozen=True, slots=True)
class PublishingPlan:
    """What publishing a list would show to everybody, and what it would leave out."""

    name: str
    description: str
    places: dict[str, CitedPlace]
    """In order, by the entries' keys."""
    shown: list[ListRow]
    left_out: list[ListRow]

    @property
    def content(self) -> State:
        entries = [{"key": key, "place": asdict(place)} for key, place in self.places.items()]
        return {"name": self.name, "description": self.description, "entries": entries}

    @property
    def digest(self) -> str:
        """Changes with anything that would be published."""
        return hashlib.sha256(json.dumps(self.content).encode()).hexdigest()[:32]


def plan_publishing(source_list: SourceList, rows: list[ListRow]) -> PublishingPlan:
    places = places_of(source_list, rows)
    good, dead = public_sources([place.code for place in places.values()])
    public = {pk for pk, place in places.items() if place.code in good or place.code in dead}
    shown, left_out = (
        [row for row in rows if row.entry.id in public],
        [row for row in rows if row.entry.id not in public],
    )
    by_key = {str(row.entry.key): places[row.entry.id] for row in shown}
    return PublishingPlan(source_list.name, source_list.description, by_key, shown, left_out)


def is_outdated(publication: Publication, plan: PublishingPlan) -> bool:
    """Return whether publishing again would change what readers see."""
    published = published_places(publication)
    good, dead = public_sources([place.code for place in published.values()])
    seen = [place for place in published.values() if place.code in good or place.code in dead]
    same_heading = (publication.name, publication.description) == (plan.name, plan.description)
    return not same_heading or seen != list(plan.places.values())


def publication_of(source_list: SourceList) -> Publication | None:
    return Publication.objects.filter(source_list=source_list).first()


def find_publication(text: str) -> Publication | None:
    """Find a published list by its code as somebody typed it. Raises `MistypedCode`."""
    code = read_code(text)
    ledger.catch_up()
    return Publication.objects.filter(code=code).first()


def publish(source_list: SourceList, policy: Policy, *, announced: str | None = None) -> Publication:
    """Publish the list as it stands, under the code that it keeps. `announced` is the digest that its author saw."""
    ledger.catch_up()
    plan = plan_publishing(source_list, rows_of(source_list, policy))
    if announced not in (None, plan.digest):
        raise Refusal(_("The list has changed since you saw this page. Look at it again, and then publish."))
    if not plan.name:
        raise Refusal(_("Give the list a name first: readers will see it as its title."))
    if not plan.shown:
        raise Refusal(_("The list has no source that readers could open."))
    author = source_list.author.get_username()
    with ledger.locked():
        if not SourceList.objects.filter(id=source_list.id).exists():
            raise Refusal(_("This list has been deleted."))
        known = publication_of(source_list)
        if known and known.withdrawal:
            raise Refusal(_("The library has withdrawn this list, so it cannot be published again."))
        code = known.code if known else unused_code()
        identity = {
            "author": author,
            "created_at": source_list.created_at.isoformat(),
            "paper_date": source_list.paper_date and source_list.paper_date.isoformat(),
        }
        state, last = identity | plan.content, ledger.state_of(EntryKind.LIST, code) or {}
        if last | state != last:
            state |= {"published_at": timezone.now().isoformat(), "withdrawal": ""}
            ledger.write(EntryKind.LIST, {code: state}, by=author)
    return Publication.objects.get(code=code)


def unpublish(source_list: SourceList) -> None:
    """Put a notice in the published list's place. Its code is kept, and serves again if it is published again."""
    with ledger.locked():
        _close(source_list)


def delete_list(source_list: SourceList) -> None:
    """Delete a list with its paper, and unpublish it. Its links stay."""
    with ledger.locked():
        _close(source_list)
        SourceList.objects.filter(id=source_list.id).delete()


def withdraw_list(publication: Publication, reason: str, *, by: str) -> None:
    if not (reason := text_input.line(reason, MAX_REASON)):
        raise Refusal(_("A withdrawal needs a reason, which readers will see."))
    with ledger.locked():
        _change(publication.code, by, withdrawal=reason)
    log("list withdrawn", by=by, code=publication.code, reason=reason)


def reinstate_list(publication: Publication, *, by: str) -> None:
    with ledger.locked():
        _change(publication.code, by, withdrawal="")
    log("list reinstated", by=by, code=publication.code)


def _close(source_list: SourceList) -> None:
    if publication := publication_of(source_list):
        by = source_list.author.get_username()
        _change(publication.code, by, name="", description="", entries=[], published_at=None)


def _change(code: str, by: str, **changes: object) -> None:
    ledger.write(EntryKind.LIST, {code: (ledger.state_of(EntryKind.LIST, code) or {}) | changes}, by=by)
