"""Organisations. Members share folders. Owners manage the members, the settings and other members' links."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from perma.links import text_input
from perma.links.folders import typed_name
from perma.links.usernames import user_named
from perma.models import Folder, Link, Organisation

MAX_ORGANISATIONS = 50


def owners_of(organisation: Organisation) -> list[User]:
    """Return the owners. While all their accounts are closed, the earliest member stands in."""
    members = Organisation.members.through.objects.filter(organisation=organisation, user__is_active=True)
    earliest = User.objects.filter(pk__in=members.order_by("id").values("user")[:1])
    return list(organisation.owners.filter(is_active=True) or earliest)


def require_owner(user: User, organisation: Organisation) -> None:
    if user not in owners_of(organisation):
        raise Refusal(_("Only an owner can change the organisation's members and settings."))


def controls(user: User, link: Link) -> bool:
    """Return whether the user is the link's author, or owns its folder or that folder's organisation."""
    if user.pk == link.author_id:
        return True
    if link.folder and link.folder.organisation:
        return user in owners_of(link.folder.organisation)
    return bool(link.folder and link.folder.owner_id == user.pk)


def sight_change(source: Folder | None, target: Folder | None) -> dict[str, list[str]]:
    """Return the names of those who gain, and of those who lose, sight of what moves between two folders."""
    before, after = _viewers(source), _viewers(target)
    return {"gains_sight": sorted(after - before), "loses_sight": sorted(before - after)}


@transaction.atomic
def make_organisation(founder: User, name: str) -> Organisation:
    organisation = Organisation.objects.create(name=typed_name(name))
    organisation.owners.add(founder)
    add_member(organisation, founder.get_username())
    Folder.objects.create(organisation=organisation, name=organisation.name)
    return organisation


@transaction.atomic
def change_organisation(
    organisation: Organisation, *, name: str | None = None, default_to_private: bool | None = None
) -> None:
    """Update the settings that are not None. The caller checks that the user is an owner."""
    row = Organisation.objects.filter(id=organisation.id)
    if name is not None:
        row.update(name=typed_name(name))
        organisation.folders.filter(parent=None).update(name=typed_name(name))
    if default_to_private is not None:
        row.update(default_to_private=default_to_private)


def add_member(organisation: Organisation, username: str) -> None:
    user = user_named(username := text_input.line(username, 150))
    if user is None or not user.is_active:
        raise Refusal(_("There is no user “%(name)s”.") % {"name": username})
    if Organisation.objects.filter(members=user).count() >= MAX_ORGANISATIONS:
        raise Refusal(_("A user can be in at most %(limit)d organisations.") % {"limit": MAX_ORGANISATIONS})
    organisation.members.add(user)


@transaction.atomic
def set_owner(organisation: Organisation, username: str, *, owns: bool) -> None:
    """Make a member an owner, or an owner a plain member."""
    member = _locked_member(organisation, username)
    if owns:
        organisation.owners.add(member, *owners_of(organisation))
    else:
        _resign(organisation, member)


@transaction.atomic
def remove_member(organisation: Organisation, username: str) -> None:
    """Remove a member. The last one may leave only if no links remain, and the organisation is then deleted."""
    member = _locked_member(organisation, username)
    if organisation.members.filter(is_active=True).exclude(pk=member.pk).exists():
        _resign(organisation, member)
        organisation.members.remove(member)
    else:
        links = Link.objects.filter(folder__organisation=organisation)
        if links.exclude(state=Link.State.DELETED).exists():
            raise Refusal(_("The last member cannot leave while the organisation has links."))
        links.update(folder=None)
        organisation.delete()


def _locked_member(organisation: Organisation, username: str) -> User:
    """Find a member, and lock the organisation so that its last two owners cannot leave at once."""
    Organisation.objects.select_for_update().filter(id=organisation.id).first()
    member = organisation.members.filter(username=(username := text_input.line(username, 150))).first()
    if member is None:
        raise Refusal(_("“%(name)s” is not a member.") % {"name": username})
    return member


def _resign(organisation: Organisation, member: User) -> None:
    if owners_of(organisation) == [member]:
        raise Refusal(_("An organisation needs an owner. Make another member an owner first."))
    organisation.owners.remove(member)


def _viewers(folder: Folder | None) -> set[str]:
    if folder and folder.organisation:
        return set(folder.organisation.members.values_list("username", flat=True))
    return {folder.owner.get_username()} if folder and folder.owner else set()
