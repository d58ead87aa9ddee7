"""Setting up the home folder on first use, and upgrading an older one."""

import logging
import pkgutil
import stat
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ingest.archive import ledger, ledger_files
from ingest.archive.storage import atomic_write
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.system_errors import explain_errors
from portal import upgrades
from portal.database_identity import SQLITE_NAME, check_database, pair_database

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
"""Raise it with any change that an earlier release could not read."""
PRIVATE_ENTRIES = (f"*{SQLITE_NAME}*", "archive", "archive/ledger", "kept", "index", "derived", "cache", "incoming")


def prepare_database() -> None:
    """Create or migrate the tables."""
    with explain_errors():
        check_format(settings.HRAMBA_HOME)
        close_home()
        if unapplied_migrations():
            with lock("migrate"):
                if unapplied_migrations():
                    logger.warning(_migration_notice(), settings.HRAMBA_HOME)
                    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            close_home()


def prepare_home() -> None:
    """Create or upgrade the home, and apply what the ledger has that the database has not seen."""
    home = settings.HRAMBA_HOME
    with explain_errors():
        check_database()
        if format_of(home) == 1 and connection.vendor == "sqlite" and not (home / SQLITE_NAME).exists():
            raise Refusal(
                f"{home} has no SQLite database. If the archive is on PostgreSQL, set HRAMBA_DATABASE_URL. "
                "If its database is lost, run “hramba restore”, or “hramba migrate” for an empty one."
            )
        prepare_database()
        pair_database()
        if format_of(home) != FORMAT_VERSION or upgrades.has_sidecars():
            with lock("migrate"):
                if format_of(home) == 1:
                    upgrades.delete_partial_copies()
                upgrades.move_into_ledger()
                (home / ledger_files.FOLDER).mkdir(parents=True, exist_ok=True)
                write_format(home)
            close_home()
        ledger.catch_up()


def close_home() -> None:
    """Close the home to other users, and what Hramba keeps in it, in case the folder itself is somebody else's.

    The group keeps its access to a set-group-ID folder, which is how one is shared on purpose.
    """
    home = settings.HRAMBA_HOME
    mode = home.stat().st_mode
    others = stat.S_IRWXO if mode & stat.S_ISGID else stat.S_IRWXO | stat.S_IRWXG
    paths = [path for pattern in PRIVATE_ENTRIES for path in home.glob(pattern)]
    for path in paths if mode & stat.S_ISVTX else [home, *paths]:  # A sticky folder, such as /tmp, is everyone's.
        with suppress(OSError):  # A share can have modes of its own.
            if (present := stat.S_IMODE(path.stat().st_mode)) & others:
                path.chmod(present & ~others)


def _migration_notice() -> str:
    if MigrationRecorder(connection).applied_migrations():
        return "Upgrading the database of the archive in %s."
    if format_of(settings.HRAMBA_HOME):
        return "Making a new, empty database for the archive in %s."
    return "Making a new archive in %s."


def format_of(folder: Path) -> int | None:
    try:
        return int((folder / "format-version").read_text())
    except FileNotFoundError:
        return None
    except ValueError:
        raise Refusal(f"{folder / 'format-version'} must hold a number, such as {FORMAT_VERSION}.") from None


def write_format(folder: Path) -> None:
    with atomic_write(folder / "format-version") as stream:
        stream.write(f"{FORMAT_VERSION}\n".encode())


def check_format(folder: Path) -> None:
    """Refuse a home or backup that a newer release wrote."""
    if (found := format_of(folder) or 0) > FORMAT_VERSION:
        raise Refusal(
            f"{folder} has format {found}, and this Hramba reads formats up to {FORMAT_VERSION}. "
            "Install a newer Hramba. Nothing was changed."
        )


def unapplied_migrations() -> set[tuple[str, str]]:
    """Return the migrations not yet applied, found by file name: loading them would slow every command."""
    present = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
    }
    return present - set(MigrationRecorder(connection).applied_migrations())
