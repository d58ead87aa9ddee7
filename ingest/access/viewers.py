"""Viewers and their roles."""

from dataclasses import dataclass
from enum import IntEnum

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import AnonymousUser, User


class Role(IntEnum):
    PUBLIC = 0
    READER = 1
    LIBRARIAN = 2
    ADMINISTRATOR = 3


@dataclass(frozen=True, slots=True)
class Viewer:
    user_id: int | None = None
    role: Role = Role.PUBLIC
    address: str = ""
    """The network address that the request came from."""


PUBLIC = Viewer()
ANY_LIBRARIAN = Viewer(role=Role.LIBRARIAN)
"""For work that all librarians share: it sees unpublished collections, but nobody's private captures."""


def role_of(user: User | AnonymousUser) -> Role:
    if not (user.is_authenticated and user.is_active):
        return Role.PUBLIC
    if user.is_superuser:
        return Role.ADMINISTRATOR
    return Role.LIBRARIAN if user.is_staff else Role.READER


def viewer_for(user: User | AnonymousUser, address: str = "") -> Viewer:
    role = role_of(user)
    return Viewer(user.pk if role else None, role, address)


def recovered_account(name: str) -> User:
    """Return the named account. A lost one is recreated inactive, so that its captures stay private."""
    # Without a signal, which would write this stand-in to the ledger over the account's true state.
    User.objects.bulk_create(
        [User(username=name, is_active=False, password=make_password(None))], ignore_conflicts=True
    )
    return User.objects.get(username=name)
