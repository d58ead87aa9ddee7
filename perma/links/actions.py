"""Actions on an existing link: edit, delete, withdraw and reinstate. None changes which captures it shows."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from ingest.archive import ledger
from ingest.archive.audit_log import log
from ingest.archive.collections import name_of, publish
from ingest.archive.models import Collection
from ingest.exceptions import Refusal
from perma.links import text_input
from perma.links.link_entries import write_link
from perma.links.reconcile import WITHDRAWN, reconciled
from perma.models import Folder, Link

MAX_TITLE = 2100
MAX_DESCRIPTION = 300
MAX_NOTES = 10_000
MAX_REASON = 2000


def change_link(
    link: Link,
    *,
    by: User,
    title: str | None = None,
    description: str | None = None,
    notes: str | None = None,
    private: bool | None = None,
    folder: Folder | None = None,
) -> Link:
    """Update the fields that are not None. The caller checks that the user manages the link."""
    link.notes = link.notes if notes is None else text_input.paragraphs(notes, MAX_NOTES)
    wanted = {
        "title": None if title is None else text_input.line(title, MAX_TITLE),
        "description": None if description is None else text_input.line(description, MAX_DESCRIPTION),
        "private": private,
    }
    if folder and link.folder:
        if by.pk != link.author_id and folder.organisation_id != link.folder.organisation_id:
            raise Refusal(_("Only its author can take a link out of an organisation."))
        link.folder = folder
    link.save(update_fields=["notes", "folder"])
    if changes := {name: value for name, value in wanted.items() if value not in (None, getattr(link, name))}:
        with ledger.locked():
            link = write_link(link.code, **changes)
    link = reconciled(link)
    if changes.get("private"):
        # A log entry also invalidates the cached lists and counts, which name the link's site.
        log("link made private", by=by.get_username(), code=link.code)
    return link


def delete_link(link: Link, *, by: User) -> Link:
    """Remove the link's snapshot from the archive. The code stays taken and shows a notice."""
    with ledger.locked():
        link.refresh_from_db()
        if not link.can_be_deleted:
            raise Refusal(_("A link can be deleted only in its first 24 hours. You can make it private instead."))
        link = write_link(link.code, state=Link.State.DELETED, title="", description="")
    log("link deleted", by=by.get_username(), code=link.code)
    return reconciled(link)


def withdraw(link: Link, reason: str, *, legal: bool, by: str = "") -> Link:
    """Replace the link with a notice. A snapshot is kept for librarians; a crawl's capture follows the rules."""
    if not (reason := text_input.line(reason, MAX_REASON)):
        raise Refusal(_("A withdrawal needs a reason, which readers will see."))
    link = _change_state(link, Link.State.DONE, state=Link.State.WITHDRAWN, reason=reason, legal=legal)
    log("link withdrawn", by=by, code=link.code, reason=reason, legal=legal)
    return reconciled(link)


def reinstate(link: Link, *, by: str = "") -> Link:
    link = _change_state(link, Link.State.WITHDRAWN, state=Link.State.DONE, reason="", legal=False)
    log("link reinstated", by=by, code=link.code)
    return reconciled(link)


def set_published(collection: Collection, published: bool, *, by: str) -> None:
    """Publish or unpublish a collection, but refuse to publish the withdrawn snapshots."""
    if published and collection.name == name_of(WITHDRAWN):
        raise Refusal(_("Withdrawn snapshots cannot be released together. Reinstate each link on its page."))
    publish(collection, published, by=by)


def _change_state(link: Link, expected: Link.State, *, state: Link.State, reason: str, legal: bool) -> Link:
    with ledger.locked():
        link.refresh_from_db()
        if link.state != expected:
            message = _("That cannot be done to a link in the state “%(state)s”.")
            raise Refusal(message % {"state": link.get_state_display()})
        return write_link(link.code, state=state, reason=reason, legal=legal)
