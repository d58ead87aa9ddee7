"""The health checks behind `hramba doctor`, `/healthz` and the dashboard."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from ingest.archive.deposits import unrecovered_files
from ingest.archive.models import ArchiveFile
from ingest.archive.storage import path_of
from ingest.jobs.health import HealthCheck
from ingest.jobs.locks import is_held
from ingest.jobs.models import Job, OutboxRow
from ingest.jobs.registry import hramba_apps
from ingest.system_errors import explanation
from portal.home import check_format, unapplied_migrations
from search.indexing import health as search_health

VITAL_CHECKS = (
    f"{__name__}.check_database",
    f"{__name__}.check_index",
    "ingest.jobs.broker.check_broker",
    f"{__name__}.check_disk",
)
FULL_BELOW_BYTES = 4 << 20
MIN_FREE_BYTES = 1 << 30
LONG_WAIT = timedelta(minutes=10)


def all_checks() -> list[str]:
    declared = sorted(hramba_apps(), key=lambda app: not app.name.startswith("portal.operations"))
    return [path for app in declared for path in app.checks]


def run_checks(paths: Iterable[str]) -> list[HealthCheck]:
    """Run the checks named by dotted paths. An exception counts as a failed check."""
    checks = []
    for path in paths:
        try:
            checks.append(import_string(path)())
        except Exception as error:
            name = path.rpartition(".")[2].removeprefix("check_").replace("_", " ")
            checks.append(HealthCheck(name, False, explanation(error) or str(error).strip().partition("\n")[0]))
            connection.close_if_unusable_or_obsolete()
    return checks


def check_database() -> HealthCheck:
    if unapplied_migrations():
        return HealthCheck("database", False, "Its tables are missing or out of date. Run “hramba migrate”.")
    return HealthCheck("database", True, f"{connection.display_name} answers.")


def check_database_thoroughly() -> HealthCheck:
    """Also read every SQLite page, because SQLite notices damage only in the pages that it reads."""
    if connection.vendor == "sqlite":
        try:
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA quick_check(1)")
                verdict = cursor.fetchone()[0]
        except DatabaseError as error:
            verdict = str(error) if "malformed" in str(error) or "not a database" in str(error) else "ok"
        if verdict != "ok":
            advice = "Stop the server, and run “hramba restore --replace” with a backup."
            return HealthCheck("database", False, f"The database is damaged ({verdict.splitlines()[-1]}). {advice}")
    return run_checks([f"{__name__}.check_database"])[0]


def check_index() -> HealthCheck:
    return search_health.check_index(thorough=False)


def check_disk() -> HealthCheck:
    """Write to the home. A full disk still answers reads, and still lets an empty file be made."""
    if shutil.disk_usage(settings.HRAMBA_HOME).free < FULL_BELOW_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with tempfile.TemporaryFile(dir=settings.HRAMBA_HOME) as probe:
        probe.write(bytes(4096))
    return HealthCheck("disk", True, "It can be written to.")


def check_home() -> HealthCheck:
    home = settings.HRAMBA_HOME
    check_format(home)
    tempfile.TemporaryFile(dir=home).close()
    free = shutil.disk_usage(home).free
    advice = " Free some space, or ingest with --in-place." if free < MIN_FREE_BYTES else ""
    return HealthCheck("home", free >= MIN_FREE_BYTES, f"{home} has {free / 2**30:,.1f} GiB free.{advice}")


def check_archive_files() -> HealthCheck:
    files = ArchiveFile.objects.only("path")
    if unknown := unrecovered_files():
        detail = (
            f"The database lacks {unknown:,} of the files in archive/. If it was lost, run "
            "“hramba restore --replace” with a backup. Otherwise “hramba catchup” takes them in again."
        )
        return HealthCheck("archive files", False, detail)
    missing = [path_of(file) for file in files.iterator() if not path_of(file).is_file()]
    if missing:
        advice = "Put it back, or ingest it again from a copy or its new place."
        return HealthCheck("archive files", False, f"{len(missing):,} missing, such as {missing[0]}. {advice}")
    return HealthCheck("archive files", True, f"All {files.count():,} are there. “hramba verify” checks their content.")


def check_background_work() -> HealthCheck:
    stale = Job.objects.filter(state=Job.State.WAITING, due_at__lt=timezone.now() - LONG_WAIT).count()
    waiting = f"Changes to follow: {OutboxRow.objects.count():,}. Jobs waiting over ten minutes: {stale:,}."
    if not is_held("scheduler"):
        start = "“hramba scheduler” and “hramba worker”" if settings.HRAMBA_BROKER_URL else "“hramba serve”"
        detail = f"No scheduler runs. {waiting} Start {start}, or run “hramba catchup”."
        return HealthCheck("background work", False, detail, optional=True)
    advice = " Start more workers." if stale else ""
    return HealthCheck("background work", not stale, waiting + advice, optional=True)


def check_addresses() -> HealthCheck:
    base, replay = settings.HRAMBA_BASE_URL, settings.HRAMBA_REPLAY_URL
    if base == replay:
        return HealthCheck("addresses", False, "HRAMBA_REPLAY_URL must name another host than HRAMBA_BASE_URL.")
    if not base.startswith("https://"):
        detail = f"Citations will name {base}. Set HRAMBA_BASE_URL to a public https address before anyone cites."
        return HealthCheck("addresses", False, detail, optional=True)
    if not settings.HRAMBA_TRUSTED_PROXIES:
        return HealthCheck("addresses", False, "Name the TLS proxy's network in HRAMBA_TRUSTED_PROXIES.")
    if not replay.startswith("https://"):
        return HealthCheck("addresses", False, "Set HRAMBA_REPLAY_URL to an https host under the portal's.")
    return HealthCheck("addresses", True, f"{base}, with replay at {replay}.")
