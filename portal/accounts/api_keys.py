"""API keys."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive import ledger
from ingest.archive.ledger import EntryKind
from ingest.characters import storable
from ingest.exceptions import Refusal
from portal.accounts.account_entries import key_state
from portal.accounts.models import ApiKey

MAX_KEYS = 100
PREFIX = "hramba_"


def make_key(user: User, name: str = "") -> str:
    """Create and return a key. Only its hash is stored, so it cannot be read again."""
    if user.api_keys.count() >= MAX_KEYS:
        raise Refusal(_("An account can have at most %(limit)d keys. Revoke one first.") % {"limit": MAX_KEYS})
    key = PREFIX + secrets.token_hex(24)
    state = key_state(ApiKey(user=user, name=storable(name)[:100], beginning=key[: len(PREFIX) + 4]))
    with ledger.locked():
        ledger.write(EntryKind.API_KEY, {_hash(key): state}, by=user.username)
    return key


def revoke(key: ApiKey) -> None:
    with ledger.locked():
        ledger.write(EntryKind.API_KEY, {key.sha256: None}, by=key.user.username)


def user_for_key(key: str) -> User | None:
    """Return the active user who owns the key, and record the day of its use."""
    found = ApiKey.objects.filter(sha256=_hash(key), user__is_active=True).select_related("user").first()
    if found is None:
        return None
    today = timezone.now().date()
    if found.used_on != today:
        ApiKey.objects.filter(pk=found.pk).update(used_on=today)
    return found.user


def _hash(key: str) -> str:
    # A key has 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
