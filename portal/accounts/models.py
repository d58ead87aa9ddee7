"""The models of API keys, password links and rate limits."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class ApiKey(models.Model):
    """An API key. Only its hash is stored, so a copy of the database opens no account."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)
    beginning = models.CharField(max_length=12)
    """Enough of the key for its owner to recognise it."""
    made_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)


class PasswordLinkSalt(models.Model):
    """A part of what an account's password links are signed with. A new value ends them all."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, primary_key=True, related_name="+")
    salt = models.CharField(max_length=16)


class RateLimitUse(models.Model):
    """One use counted against a `RateLimit`."""

    key = models.CharField(max_length=32, db_index=True)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "portal_accounts_use"
