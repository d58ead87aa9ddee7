"""Accounts and their roles."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.access import Role
from ingest.archive.audit_log import log
from ingest.exceptions import Refusal
from perma.links.usernames import user_named
from portal.accounts.password_links import end_password_links

ROLE_NAMES = {
    Role.READER: gettext_lazy("reader"),
    Role.LIBRARIAN: gettext_lazy("librarian"),
    Role.ADMINISTRATOR: gettext_lazy("administrator"),
}


def granted_role(user: User) -> Role:
    """Return the account's role, even if the account is closed."""
    return Role.ADMINISTRATOR if user.is_superuser else Role.LIBRARIAN if user.is_staff else Role.READER


@transaction.atomic
def add_user(name: str, role: Role, *, email: str = "", by: str = "") -> User:
    """Create an account without a password. Its owner chooses one through `password_link`."""
    if taken := user_named(name):
        raise Refusal(_("There is already an account named “%(name)s”.") % {"name": taken.username})
    user = User(username=User.normalize_username(name.strip()), email=email)
    user.is_staff, user.is_superuser = _flags(role)
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    user.save()
    log("account added", by=by, account=user.username, role=role.name.lower())
    return user


@transaction.atomic
def change_user(user: User, role: Role, *, active: bool, by: str = "") -> None:
    """Give an account another role, close it or open it again. Its links and decisions stay."""
    if (role, active) == (granted_role(user), user.is_active):
        return
    administrators = User.objects.select_for_update().filter(is_superuser=True, is_active=True)
    if list(administrators) == [user]:
        raise Refusal(_("This is the only administrator. Give another account that role first."))
    user.is_staff, user.is_superuser = _flags(role)
    if active != user.is_active:
        end_password_links(user)
    user.is_active = active
    user.save(update_fields=["is_staff", "is_superuser", "is_active"])
    log("account changed" if active else "account closed", by=by, account=user.username, role=role.name.lower())


def _flags(role: Role) -> tuple[bool, bool]:
    return role >= Role.LIBRARIAN, role is Role.ADMINISTRATOR
