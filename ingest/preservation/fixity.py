"""The fixity of a capture and of the archive, according to the latest checks."""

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
    """Return a capture's fixity. A revisit is sound only if its original is too."""
    ids = [capture.id, capture.original_id or capture.id]
    files = set(Capture.objects.filter(id__in=ids).values_list("volume__file", flat=True))
    verifications = list(Verification.objects.filter(file__in=files, latest=True).defer("damage", "doubts"))
    checked_at = min((verification.at for verification in verifications), default=None)
    if not all(verification.found_sha256 for verification in verifications):
        return Fixity(FixityState.DAMAGED, checked_at, _("Its archive file could not be read."))
    if _is_damaged(capture):
        return Fixity(FixityState.DAMAGED, checked_at, _damage_message())
    if len(verifications) < len(files) or not files:
        return Fixity(FixityState.UNCHECKED)
    elsewhere = _("Its content is unchanged, but something else in its archive file is not.")
    all_sound = all(verification.sound for verification in verifications)
    return Fixity(FixityState.SOUND, checked_at, "" if all_sound else elsewhere)


def refuse_if_damaged(capture: Capture) -> None:
    """Raise if a check found the capture damaged. Reading checks no headers, and a large payload only at its end."""
    if _is_damaged(capture):
        raise DamagedData(_damage_message())


def damaged_files() -> QuerySet[Verification]:
    return Verification.objects.filter(latest=True, sound=False, file__isnull=False).order_by("name", "id")


def files_due() -> QuerySet[ArchiveFile]:
    """Return the files not found sound within `HRAMBA_VERIFY_DAYS`. A damaged file is thus checked daily."""
    now = timezone.now()
    latest = Verification.objects.filter(file=OuterRef("pk"), latest=True)
    recent = latest.filter(sound=True, at__gt=now - timedelta(days=settings.HRAMBA_VERIFY_DAYS), at__lte=now)
    return ArchiveFile.objects.filter(
        ~Exists(recent), Q(Exists(latest)) | ~Q(added_at__range=(now - FIRST_CHECK_AFTER, now))
    )


def check() -> HealthCheck:
    names = ", ".join(damaged_files().values_list("name", flat=True)[:5])
    fault = _("Damaged: %(files)s. Ingest a sound copy of each, which mends it.") % {"files": names}
    return HealthCheck(_("Fixity"), not names, fault if names else _("No check has found damage."))


def _is_damaged(capture: Capture) -> bool:
    # Every replayed payload asks this, and the ORM would take several times as long.
    with connection.cursor() as cursor:
        ids = [capture.id, capture.original_id]
        cursor.execute(f"SELECT 1 FROM {Damage._meta.db_table} WHERE capture_id IN (%s, %s)", ids)
        return cursor.fetchone() is not None


def _damage_message() -> str:
    return _("A fixity check found this capture damaged. It is not shown until the library has restored it.")
