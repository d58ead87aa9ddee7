"""Accounts and API keys as ledger entries, so that a restore opens no closed account and no revoked key."""

import hashlib
from datetime import datetime
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from ingest.access.viewers import recovered_account
from ingest.archive import ledger
from ingest.archive.ledger import EntryKind, State
from portal.accounts.models import ApiKey, PasswordLinkSalt

FLAGS = ("is_active", "is_staff", "is_superuser")


def record_saved_account(instance: User, update_fields: frozenset[str] | None = None, **signal: Any) -> None:
    """Write an account to the ledger once it is saved. As a signal, it serves Django's own views too."""

    def record() -> None:
        with ledger.locked():
            users = User.objects.filter(pk=instance.pk)
            ledger.write(EntryKind.ACCOUNT, {user.username: account_state(user) for user in users})

    if update_fields != frozenset({"last_login"}):
        transaction.on_commit(record)


def account_state(user: User) -> State:
    """Return an account's state. Its password is only a fingerprint, which tells an outdated one and opens nothing."""
    fingerprint = hashlib.sha256(user.password.encode()).hexdigest()[:16] if user.has_usable_password() else ""
    link = {"link_salt": salt} if (salt := link_salt(user)) else {}
    return {name: getattr(user, name) for name in FLAGS} | {"password": fingerprint} | link


def link_salt(user: User) -> str:
    return PasswordLinkSalt.objects.filter(user_id=user.pk).values_list("salt", flat=True).first() or ""


def apply_account(name: str, state: State, by: str) -> bool:
    """Apply an account's entry. A password that has been changed since stops working, and its owner needs a link."""
    user, changes = recovered_account(name), {flag: state[flag] for flag in FLAGS}
    if account_state(user)["password"] not in ("", state["password"]):
        changes["password"] = make_password(None)
    User.objects.filter(pk=user.pk).update(**changes)
    if salt := state.get("link_salt"):
        PasswordLinkSalt.objects.update_or_create(user=user, defaults={"salt": salt})
    return True


def key_state(key: ApiKey) -> State:
    return {"user": key.user.username, "name": key.name, "beginning": key.beginning, "made_at": key.made_at.isoformat()}


def apply_key(sha256: str, state: State | None, by: str) -> bool:
    if state is None:
        ApiKey.objects.filter(sha256=sha256).delete()
    else:
        made = {"user": recovered_account(state["user"]), "made_at": datetime.fromisoformat(state["made_at"])}
        ApiKey.objects.get_or_create(sha256=sha256, defaults=state | made)
    return True
