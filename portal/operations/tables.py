"""The tables that travel in a copy of the database."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.apps import apps
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model


@dataclass(frozen=True, slots=True)
class Table:
    model: type[Model]

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @property
    def columns(self) -> list[str]:
        return [str(field.column) for field in self.model._meta.concrete_fields if not field.generated]


def copied_tables() -> list[Table]:
    """Return every model's table, and the list of migrations that made them."""
    models: list[type[Model]] = [*apps.get_models(include_auto_created=True), MigrationRecorder.Migration]
    return [Table(model) for model in models if model._meta.managed and not model._meta.proxy]


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def lift_time_limits() -> None:
    """Let PostgreSQL's present transaction take hours, whatever limits the server has for ordinary work."""
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
        if cursor.connection.info.server_version >= 170_000:
            cursor.execute("SET LOCAL transaction_timeout = 0")
