"""Links that set a password. Only an account's newest link works, and only while nothing has ended it."""

import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from ingest.archive.audit_log import log
from portal.accounts.account_entries import link_salt, record_saved_account
from portal.accounts.models import PasswordLinkSalt


class PasswordLinkTokens(PasswordResetTokenGenerator):
    """Django's tokens, which end with a new password or a sign-in. These also end with `end_password_links`."""

    def check_token(self, user: Any, token: str | None) -> bool:
        return bool(user and user.is_active) and super().check_token(user, token)

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + link_salt(user)


TOKENS = PasswordLinkTokens()


def password_link(user: User, *, by: str = "") -> str:
    """Return a link that sets the account's password, and end the earlier ones. It works once, for three days."""
    end_password_links(user)
    log("password link made", by=by, account=user.username)
    parts = [urlsafe_base64_encode(str(user.pk).encode()), TOKENS.make_token(user)]
    return f"{settings.HRAMBA_BASE_URL}{reverse('set-password', args=parts)}"


def end_password_links(user: User) -> None:
    PasswordLinkSalt.objects.update_or_create(user=user, defaults={"salt": secrets.token_hex(8)})
    record_saved_account(user)
