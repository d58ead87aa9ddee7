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
from perma.links.organisations import controls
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
    kept: dict[str, object] = {} if notes is None else {"notes": text_input.paragraphs(notes, MAX_NOTES)}
    wanted = {
        "title": None if title is None else text_input.line(title, MAX_TITLE),
        "description": None if description is None else text_input.line(description, MAX_DESCRIPTION),
        "private": private,
    }
    with ledger.locked():
        link.refresh_from_db()
        if folder and link.folder:
            check_move(link, folder, by=by)
            kept["folder"] = folder
        changes = {name: value for name, value in wanted.items() if value not in (None, getattr(link, name))}
        if "private" in changes:
            check_privacy_change(link, by=by)
        if changes:
            write_link(link.code, **changes)
        Link.objects.filter(code=link.code).update(**kept)
    link.refresh_from_db()
    link = reconciled(link)
    if changes.get("private"):
        # A log entry also invalidates the cached lists and counts, which name the link's site.
        log("link made private", by=by.get_username(), code=link.code)
    return link


def check_move(link: Link, folder: Folder, *, by: User) -> None:
    if link.folder and folder.organisation_id != link.folder.organisation_id and not controls(by, link):
        raise Refusal(_("Only its author or an owner can take a link out of an organisation."))


def check_privacy_change(link: Link, *, by: User) -> None:
    """Raise `Refusal` unless the user may make this private link public, or this public one private."""
    if link.private and link.holds_secret and by.pk != link.author_id:
        raise Refusal(_("Its address seems to hold a key or a password, so only its author can make it public."))
    if not controls(by, link):
        raise Refusal(_("Only its author or an owner of the organisation can make a link private or public."))
    if link.handed_out and not link.private:
        raise Refusal(_handed_out())


def why_not_deletable(link: Link, *, by: User) -> str:
    """Return why the user cannot delete the link, or an empty string if they can."""
    if link.handed_out:
        return _handed_out()
    if not controls(by, link):
        return _("Only its author or an owner of the organisation can delete a link.")
    if not link.can_be_deleted:
        return _("A link can be deleted only in its first 24 hours. You can make it private instead.")
    return ""


def delete_link(link: Link, *, by: User) -> Link:
    """Remove the link's snapshot from the archive. The code stays taken and shows a notice."""
    with ledger.locked():
        link.refresh_from_db()
        if reason := why_not_deletable(link, by=by):
            raise Refusal(reason)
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


def _handed_out() -> str:
    return _("Somebody else was given this link to cite, so it is permanent. Only a librarian can withdraw it.")


def _change_state(link: Link, expected: Link.State, *, state: Link.State, reason: str, legal: bool) -> Link:
    with ledger.locked():
        link.refresh_from_db()
        if link.state != expected:
            message = _("That cannot be done to a link in the state “%(state)s”.")
            raise Refusal(message % {"state": link.get_state_display()})
        return write_link(link.code, state=state, reason=reason, legal=legal)
