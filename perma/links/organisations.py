"""Organisations. Every member manages the shared folders and can add and remove members."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal
from perma.links import text_input
from perma.links.folders import typed_name
from perma.links.usernames import user_named
from perma.models import Folder, Link, Organisation

MAX_ORGANISATIONS = 50


@transaction.atomic
def make_organisation(founder: User, name: str) -> Organisation:
    organisation = Organisation.objects.create(name=typed_name(name))
    add_member(organisation, founder.get_username())
    Folder.objects.create(organisation=organisation, name=organisation.name)
    return organisation


@transaction.atomic
def change_organisation(organisation: Organisation, *, name: str, default_to_private: bool) -> None:
    organisation.name, organisation.default_to_private = typed_name(name), default_to_private
    organisation.save()
    organisation.folders.filter(parent=None).update(name=organisation.name)


def add_member(organisation: Organisation, username: str) -> None:
    user = user_named(username := text_input.line(username, 150))
    if user is None or not user.is_active:
        raise Refusal(_("There is no user “%(name)s”.") % {"name": username})
    if Organisation.objects.filter(members=user).count() >= MAX_ORGANISATIONS:
        raise Refusal(_("A user can be in at most %(limit)d organisations.") % {"limit": MAX_ORGANISATIONS})
    organisation.members.add(user)


@transaction.atomic
def remove_member(organisation: Organisation, username: str) -> None:
    """Remove a member. The last one may leave only if no links remain, and the organisation is then deleted."""
    organisation.members.remove(*organisation.members.filter(username=text_input.line(username, 150)))
    if not organisation.members.exists():
        links = Link.objects.filter(folder__organisation=organisation)
        if links.exclude(state=Link.State.DELETED).exists():
            raise Refusal(_("The last member cannot leave while the organisation has links."))
        links.update(folder=None)
        organisation.delete()
