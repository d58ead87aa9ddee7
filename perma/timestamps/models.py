"""An index of the time stamps that the ledger records, and of the links that wait for one."""

from pathlib import Path

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

FOLDER = Path("kept/timestamps")


class Stamp(models.Model):
    """An authority's token over a list of digests: those of some links' statements, and of the ledger's head."""

    digest = models.CharField(primary_key=True, max_length=64)
    """The SHA-256 of the list."""
    time = models.DateTimeField(db_index=True)
    """By the authority's clock."""
    authority = models.TextField()
    token_sha256 = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    """The SHA-256 of the authority's certificate, which is inside the token."""
    head = models.CharField(max_length=64)
    """The hash of the ledger's last entry when the stamp was asked for."""

    @property
    def list_path(self) -> Path:
        return FOLDER / self.digest[:2] / f"{self.digest}.txt"

    @property
    def token_path(self) -> Path:
        return self.list_path.with_suffix(".tsr")

    @property
    def checksums(self) -> dict[Path, str]:
        """The SHA-256 of each of its files, by its path in the home."""
        return {self.list_path: self.digest, self.token_path: self.token_sha256}


class LinkStamp(models.Model):
    """A finished link's first stamp. While it has none, the row is the link's place in the queue."""

    code = models.CharField(primary_key=True, max_length=9)
    stamp = models.ForeignKey(Stamp, null=True, on_delete=models.SET_NULL, related_name="links")
    salt = models.CharField(max_length=32, default="")


class AuthorityOutage(models.Model):
    """Why the last request for a stamp failed. There is at most one row, and the next stamp deletes it."""

    class Cause(models.TextChoices):
        SETTING = "setting", _("HRAMBA_TIMESTAMP_URL or HRAMBA_FETCH_PROXY is not a usable address.")
        NO_CONNECTION = "no_connection", _("The authority cannot be reached.")
        SLOW = "slow", _("The authority does not answer in time.")
        REFUSED = "refused", _("The authority refuses the request.")
        BAD_TOKEN = "bad_token", _("The authority's answer is not a valid time stamp.")
        CLOCK = "clock", _("The authority's clock and this machine's differ by more than an hour.")

    since = models.DateTimeField(default=timezone.now)
    cause = models.CharField(max_length=13, choices=Cause)
    detail = models.TextField()

    @property
    def message(self) -> str:
        cause = self.get_cause_display()
        return f"{cause.removesuffix('.')} ({self.detail})." if self.detail else cause
