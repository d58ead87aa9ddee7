"""Setting up the home folder on first use, and upgrading an older one."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ingest.archive import ledger
from ingest.archive.storage import atomic_write
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.system_errors import explain_errors
from portal import upgrades

FORMAT_VERSION = 2
"""Raise it with any change that an earlier release could not read."""


def prepare_database() -> None:
    """Create or migrate the tables."""
    with explain_errors():
        check_format(settings.HRAMBA_HOME)
        if unapplied_migrations():
            with lock("migrate"):
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def prepare_home() -> None:
    """Create or upgrade the home, and apply what the ledger has that the database has not seen."""
    prepare_database()
    with explain_errors():
        if format_of(settings.HRAMBA_HOME) != FORMAT_VERSION or upgrades.has_sidecars():
            with lock("migrate"):
                upgrades.move_into_ledger()
                write_format(settings.HRAMBA_HOME)
        ledger.catch_up()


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
