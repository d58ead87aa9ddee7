"""Lookup of an account by a typed name."""

import unicodedata

from django.contrib.auth.models import User
from django.db.models import Q


def user_named(name: str) -> User | None:
    """Find a user by name in any letter case, since phones capitalise what is typed."""
    name = unicodedata.normalize("NFKC", name).strip()
    if not name.isprintable():
        return None
    # SQLite folds only ASCII letters.
    spellings = Q(username__iexact=name) | Q(username__in=[name.lower(), name.capitalize(), name.upper()])
    return min(User.objects.filter(spellings), key=lambda user: (user.username != name, user.pk), default=None)
