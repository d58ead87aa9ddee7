"""Declarations of an app's background work. Functions are named by path, so declaring them imports nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.apps import AppConfig, apps

QUEUES = ("interactive", "bulk")


@dataclass(frozen=True, slots=True)
class JobKind:
    """A function `(job: RunningJob, **arguments) -> JSON` that can run twice without harm."""

    name: str
    function: str
    interactive: bool = False
    """Somebody is waiting: it goes on the queue that bulk work never blocks."""
    short: bool = False
    """It usually ends in seconds, so the bulk queue runs it beside its long jobs, not after them."""
    every: timedelta | None = None
    """The scheduler starts it this often, without arguments."""
    at_start: bool = False
    """It runs, without arguments, whenever the scheduler or `hramba catchup` starts."""
    attempts: int = 3
    """How often it is tried after a crash or a lost worker. A refusal is final; an outage is waited out."""

    @property
    def is_routine(self) -> bool:
        return bool(self.every or self.at_start)

    @property
    def queue(self) -> str:
        return "interactive" if self.interactive else "bulk"

    @property
    def lane(self) -> str:
        """What a worker's limit of jobs at once applies to. Each short or routine kind has a lane of its own."""
        return f"kind {self.name}" if self.short or self.is_routine else self.queue


@dataclass(frozen=True, slots=True)
class OutboxConsumer:
    """A function `(document_ids: list[str]) -> None` that keeps derived data in step with the database.

    It is also given the ids of documents that were removed. Several workers call it at once, with different documents.
    """

    name: str
    function: str
    only_analysed: bool = False
    """It gets only changes of text, not of captures, owners or record values."""
    after_enrichment: bool = False
    """It hears of a newly analysed document only from the enrichment pass, so that it does its work once."""
    batch: int = 500
    has_one_writer: Callable[[], bool] = lambda: False
    """Tells whether what it writes to allows only one writer. Its rows are then one part, for one worker at a time."""

    def hears(self, *, analysed: bool) -> bool:
        """Tell whether it gets a row for a change of text, or for any other change."""
        return not self.after_enrichment if analysed else not self.only_analysed


class HrambaAppConfig(AppConfig):
    """An app that declares jobs, outbox consumers, health checks and daemons."""

    default = False
    jobs: tuple[JobKind, ...] = ()
    consumers: tuple[OutboxConsumer, ...] = ()
    checks: tuple[str, ...] = ()
    """Paths of functions `() -> HealthCheck`, which `hramba doctor` calls."""
    daemons: tuple[str, ...] = ()
    """Commands that `hramba serve` keeps running."""
    ledger_handlers: dict[str, str] = {}
    """By the kind of a ledger entry, the path of a function `(key, state, by) -> bool` that applies it to the database.

    The function can run twice, and returns False if it leaves long work to recovery. That of links takes the entry.
    """

    def __init_subclass__(cls) -> None:
        cls.default = True  # Django would otherwise have to choose between the subclass and this imported class.


def hramba_apps() -> list[HrambaAppConfig]:
    return [app for app in apps.get_app_configs() if isinstance(app, HrambaAppConfig)]


def job_kinds() -> dict[str, JobKind]:
    return {kind.name: kind for app in hramba_apps() for kind in app.jobs}


def consumers() -> dict[str, OutboxConsumer]:
    """Return the consumers by name. Drafting ones come first, because they announce changes to the others."""
    declared = (consumer for app in hramba_apps() for consumer in app.consumers)
    return {consumer.name: consumer for consumer in sorted(declared, key=lambda consumer: not consumer.only_analysed)}


def ledger_handlers() -> dict[str, str]:
    return {kind: path for app in hramba_apps() for kind, path in app.ledger_handlers.items()}
