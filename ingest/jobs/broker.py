"""The Celery broker, which only wakes workers. Without one, Celery is not imported.

A message names no job: a worker claims jobs from the database, and also looks there unasked. So a message that is lost,
duplicated, or redelivered after Redis's visibility timeout does no harm.
"""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings

from ingest.jobs.health import HealthCheck

logger = logging.getLogger(__name__)

WAKE_TASK = "hramba.work"
SECONDS_TO_CONNECT = 2
TLS_OPTIONS = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
"""Kombu checks no certificate unless it is told to."""


def wake(queue: str) -> None:
    """Wake a worker. A failure is only logged, because workers find the job by themselves a moment later."""
    if settings.HRAMBA_BROKER_URL:
        try:
            with _connection() as broker:
                _celery_app(settings.HRAMBA_BROKER_URL).send_task(WAKE_TASK, [queue], queue=queue, connection=broker)
        except Exception as error:
            logger.warning("The broker does not answer, so jobs start a little later: %s", error)


def listen(queues: Sequence[str], on_wake: Callable[[], None]) -> None:
    """Run a Celery worker for ever, which calls `on_wake` for each message on the queues."""

    def work(queue: str) -> None:
        on_wake()

    app = _celery_app(settings.HRAMBA_BROKER_URL)
    app.task(name=WAKE_TASK)(work)
    app.WorkController(
        pool_cls="solo",
        concurrency=1,
        queues=list(queues),
        hostname=f"{os.getpid()}@{socket.gethostname()}",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def check_broker() -> HealthCheck:
    if not settings.HRAMBA_BROKER_URL:
        return HealthCheck("broker", True, "None is set, so workers poll the database.")
    try:
        with _connection():
            return HealthCheck("broker", True, "Redis answers.")
    except Exception as error:
        return HealthCheck("broker", False, f"{error} Start Redis, or mend HRAMBA_BROKER_URL.")


@cache
def _celery_app(url: str) -> Any:
    # Celery prefers its own variables, such as CELERY_BROKER_URL, to any setting, and reads them at each use.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    from celery import Celery

    app = Celery("hramba", fixups=[], set_as_current=False)
    app.conf.update(
        broker_url=_with_tls_options(url),
        broker_transport_options={
            "socket_connect_timeout": SECONDS_TO_CONNECT,
            "socket_timeout": 10,
            "socket_keepalive": True,
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


def _with_tls_options(url: str) -> str:
    """Add the options to a `rediss://` address. Those that it has, such as `ssl_ca_certs`, are kept."""
    address = urlsplit(url)
    if address.scheme != "rediss":
        return url
    return address._replace(query=urlencode(TLS_OPTIONS | dict(parse_qsl(address.query)))).geturl()


@contextmanager
def _connection() -> Iterator[Any]:
    with _celery_app(settings.HRAMBA_BROKER_URL).connection_for_write() as broker:
        yield broker.ensure_connection(max_retries=0, timeout=SECONDS_TO_CONNECT)
