"""The Celery broker, which only wakes workers.

A message names no job: the worker claims jobs from the database until none is due. So a message that is lost,
duplicated, or redelivered after Redis's visibility timeout does no harm.
"""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from celery import Celery
from django.conf import settings

from ingest.jobs.health import HealthCheck

logger = logging.getLogger(__name__)

WAKE_TASK = "hramba.work"
SECONDS_TO_CONNECT = 2


@cache
def celery_app() -> Any:
    app = Celery("hramba", fixups=[])
    app.conf.update(
        broker_url=settings.HRAMBA_BROKER_URL or "filesystem://localhost",
        broker_transport_options=_transport_options(),
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_acks_late=True,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


def wake(queue: str) -> None:
    """Wake a worker. A failure is only logged, because the scheduler tries again while a job is due."""
    try:
        with _connection() as broker:
            celery_app().send_task(WAKE_TASK, [queue], queue=queue, connection=broker)
    except Exception as error:
        logger.warning("The broker does not answer, so jobs wait: %s", error)


def check_broker() -> HealthCheck:
    try:
        with _connection():
            message = "Redis answers." if settings.HRAMBA_BROKER_URL else "A folder in the home."
            return HealthCheck("broker", True, message)
    except Exception as error:
        return HealthCheck("broker", False, f"{error} Start Redis, or mend HRAMBA_BROKER_URL. Jobs wait until then.")


@contextmanager
def _connection() -> Iterator[Any]:
    if settings.HRAMBA_BROKER_URL:
        with celery_app().connection_for_write() as broker:
            yield broker.ensure_connection(max_retries=0, timeout=SECONDS_TO_CONNECT)
        return
    # The file transport lets a worker take a message that is half written, so it is written apart and then moved.
    with tempfile.TemporaryDirectory(dir=_messages_folder().parent) as drafts:
        options = _transport_options() | {"data_folder_out": drafts}
        with celery_app().connection_for_write(transport_options=options) as broker:
            yield broker
        for message in Path(drafts).iterdir():
            message.rename(_messages_folder() / message.name)


def _messages_folder() -> Path:
    folder = Path(settings.HRAMBA_HOME, "cache", "broker", "messages")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _transport_options() -> dict[str, object]:
    if settings.HRAMBA_BROKER_URL:
        return {"socket_connect_timeout": SECONDS_TO_CONNECT, "socket_timeout": 10, "socket_keepalive": True}
    messages = _messages_folder()
    return {
        "data_folder_in": str(messages),
        "data_folder_out": str(messages),
        "control_folder": str(messages.with_name("control")),
        "polling_interval": 0.2,
    }
