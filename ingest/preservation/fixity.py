"""What the latest checks say of a capture, and of the archive."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.models import ArchiveFile, Capture
from ingest.jobs.health import HealthCheck
from ingest.preservation.models import Damage, Verification
from ingest.warc.streams import DamagedData

FIRST_CHECK_AFTER = timedelta(days=1)
"""Ingest has only just read the whole file."""


class FixityState(StrEnum):
    SOUND = "sound"
    DAMAGED = "damaged"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Fixity:
    state: FixityState
    checked_at: datetime | None = None
    message: str = ""


def fixity_of(capture: Capture) -> Fixity:
    """A revisit is as sound as its own record and its original's."""
    ids = [capture.id, capture.original_id or capture.id]
    files = set(Capture.objects.filter(id__in=ids).values_list("volume__file", flat=True))
    checks = list(Verification.objects.filter(file__in=files, latest=True).defer("damage", "doubts"))
    checked_at = min((one.at for one in checks), default=None)
    if not all(one.found_sha256 for one in checks):
        return Fixity(FixityState.DAMAGED, checked_at, _("Its archive file could not be read."))
    if _is_damaged(capture):
        return Fixity(FixityState.DAMAGED, checked_at, _damage_message())
    if len(checks) < len(files) or not files:
        return Fixity(FixityState.UNCHECKED)
    elsewhere = _("Its content is unchanged, but something else in its archive file is not.")
    return Fixity(FixityState.SOUND, checked_at, "" if all(one.sound for one in checks) else elsewhere)


def refuse_if_damaged(capture: Capture) -> None:
    """Reading a payload checks it too, but neither its headers nor, before it is sent, a part of a large one."""
    if _is_damaged(capture):
        raise DamagedData(_damage_message())


def damaged_files() -> QuerySet[Verification]:
    return Verification.objects.filter(latest=True, sound=False, file__isnull=False).order_by("name", "id")


def files_due() -> QuerySet[ArchiveFile]:
    """Those not found sound within `HRAMBA_VERIFY_DAYS`. So a damaged one is looked at daily, until it is mended."""
    now = timezone.now()
    latest = Verification.objects.filter(file=OuterRef("pk"), latest=True)
    recent = latest.filter(sound=True, at__gt=now - timedelta(days=settings.HRAMBA_VERIFY_DAYS))
    return ArchiveFile.objects.filter(~Exists(recent), Q(Exists(latest)) | Q(added_at__lt=now - FIRST_CHECK_AFTER))


def check() -> HealthCheck:
    names = ", ".join(damaged_files().values_list("name", flat=True)[:5])
    fault = _("Damaged: %(files)s. Ingest a sound copy of each, and run “hramba verify”.") % {"files": names}
    return HealthCheck(_("Fixity"), not names, fault if names else _("No check has found damage."))


def _is_damaged(capture: Capture) -> bool:
    # Every replayed payload asks this, and the ORM would take several times as long.
    with connection.cursor() as cursor:
        ids = [capture.id, capture.original_id]
        cursor.execute(f"SELECT 1 FROM {Damage._meta.db_table} WHERE capture_id IN (%s, %s)", ids)
        return cursor.fetchone() is not None


def _damage_message() -> str:
    return _("A fixity check found this capture damaged. It is not shown until the library has restored it.")
